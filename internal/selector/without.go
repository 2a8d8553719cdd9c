package selector

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// trainRange has both its ends.
type trainRange struct{ first, last uint64 }

func parseTrainRange(text string) (r trainRange, err error) {
	if !strings.Contains(text, ":") {
		r.first, err = parseTrain(text)
		return trainRange{r.first, r.first}, err
	}
	firstText, endText, step, err := splitRange(text)
	if err == nil && step != 1 {
		err = errors.New("its ranges take no step")
	}
	if err == nil && firstText != "" {
		r.first, err = parseTrain(firstText)
	}
	if err != nil || endText == "" {
		return trainRange{r.first, math.MaxUint64}, err
	}
	end, err := parseTrain(endText)
	if end == 0 {
		return trainRange{first: 1}, err // it is empty
	}
	return trainRange{r.first, end - 1}, err
}

func parseWithout(s Selector) (Func, error) {
	ranges, err := parseList(s.Argument, parseTrainRange)
	return onTrains(func(trains []uint64) ([]uint64, error) {
		return slices.DeleteFunc(slices.Clone(trains), func(id uint64) bool {
			return slices.ContainsFunc(ranges, func(r trainRange) bool { return r.first <= id && id <= r.last })
		}), nil
	}), err
}
