package h5

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// eigerMember matches the links in an Eiger's master file to its data files.
var eigerMember = regexp.MustCompile(`^data_([0-9]{6})$`)

// imageNumber is Dectris's attribute image_nr_low or image_nr_high.
func (m member) imageNumber(attribute string) (float64, bool) {
	if numbers, _ := m.attributes.Numbers(attribute); len(numbers) == 1 {
		return numbers[0], true
	}
	return 0, false
}

// isSingleImage reports whether a member is an Eiger's, and lacks an axis for its one image.
func (m member) isSingleImage(prefix string) bool {
	low, numbered := m.imageNumber("image_nr_low")
	high, _ := m.imageNumber("image_nr_high")
	return len(m.dataset.HDF.Shape()) == 2 && (prefix == "" || numbered) && (!numbered || high <= low)
}

// markHoles finds where an Eiger's sorted members skip a file or an image. Other names may skip numbers.
func markHoles(members []member, prefix string) {
	// A prefix such as data_00001 asks for the files from 10 on.
	next := 1
	if number, ok := eigerNumber(prefix + strings.Repeat("0", max(0, len("data_000000")-len(prefix)))); ok {
		next = max(next, number)
	}
	for i, m := range members {
		number, ok := eigerNumber(m.name)
		switch {
		case !ok:
			continue
		case number > next:
			members[i].holeBefore = fmt.Errorf("there is no data_%06d before %s", next, m.name)
		case i > 0:
			members[i].holeBefore = imagesBetween(members[i-1], m, prefix)
		}
		next = number + 1
	}
}

// endsWithFullFile is false for a scan that was stopped within a file. One file of several images does not tell.
func endsWithFullFile(members []member, prefix string) bool {
	first, last := members[0], members[len(members)-1]
	return strings.HasPrefix("data_", prefix) && eigerMember.MatchString(first.name) && eigerMember.MatchString(last.name) &&
		(len(members) > 1 || first.isSingleImage(prefix)) && last.dataset.Rows() == first.dataset.Rows()
}

func eigerNumber(name string) (int, bool) {
	match := eigerMember.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, err := strconv.Atoi(match[1])
	return number, err == nil
}

// imagesBetween is an error where a member ends before the image with which the next one starts.
func imagesBetween(a, b member, prefix string) error {
	first, okFirst := a.imageNumber("image_nr_low")
	next, okNext := b.imageNumber("image_nr_low")
	if !okFirst || !okNext {
		return nil
	}
	count := a.dataset.Rows()
	if a.isSingleImage(prefix) {
		count = 1
	}
	if end := first + float64(count); end < next {
		return fmt.Errorf("%s ends before image %.0f, and %s starts with image %.0f", a.name, end, b.name, next)
	}
	return nil
}
