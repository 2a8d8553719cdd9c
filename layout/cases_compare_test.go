package layout_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"runfs/layout"
)

func mismatch(what string, got, want any) error {
	return fmt.Errorf("%s: got %.400s, want %.400s", what, fmt.Sprint(got), fmt.Sprint(want))
}

func checkDigest(data []byte, want string) error {
	if got := fmt.Sprintf("%.8x", sha256.Sum256(data)); got != want {
		return mismatch("digest of the values", got, want)
	}
	return nil
}

type arrayCase struct {
	Descr  string
	Shape  []int64
	Digest string
	Near   []*float64 // in place of a digest; nil is NaN
}

func (want *arrayCase) checkValues(data []byte) error {
	if want.Near == nil {
		return checkDigest(data, want.Digest)
	}
	if len(data) != 8*len(want.Near) {
		return mismatch("bytes", len(data), 8*len(want.Near))
	}
	for i, value := range want.Near {
		got, wanted := math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])), math.NaN()
		if value != nil {
			wanted = *value
		}
		if math.IsNaN(got) != (value == nil) || math.Abs(got-wanted) > 1e-9*math.Abs(wanted) {
			return mismatch(fmt.Sprint("value ", i), got, wanted)
		}
	}
	return nil
}

var (
	npyHeader = regexp.MustCompile(`^\{'descr':(.*),'fortran_order':False,'shape':\(([\d,]*?),?\),?\}\n$`)
	tightened = strings.NewReplacer(" ", "")
)

// check reads the .npy whole and in pieces, and its .raw twin.
func (want *arrayCase) check(tree *layout.Tree, file *layout.Node) error {
	whole, err := readWhole(file)
	if err != nil {
		return err
	}
	if len(whole) < 10 || !bytes.HasPrefix(whole, []byte("\x93NUMPY\x01\x00")) {
		return errors.New("not a version 1 .npy")
	}
	start := min(len(whole), 10+int(binary.LittleEndian.Uint16(whole[8:])))
	header := npyHeader.FindStringSubmatch(tightened.Replace(string(whole[10:start])))
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(want.Shape), "[]"), " ", ",")
	if header == nil || header[1] != tightened.Replace(want.Descr) || header[2] != shape {
		return mismatch("header", strings.TrimSpace(string(whole[10:start])), []any{want.Descr, want.Shape})
	}
	if err := want.checkValues(whole[start:]); err != nil {
		return err
	}
	twin, err := tree.Resolve(context.Background(), strings.TrimSuffix(file.Path(), ".npy")+".raw")
	if err != nil {
		return err
	}
	if raw, err := readWhole(twin); err != nil || !bytes.Equal(raw, whole[start:]) {
		return errors.Join(errors.New("the .raw twin differs"), err)
	}
	return checkPieces(file, whole)
}

func checkPieces(file *layout.Node, whole []byte) error {
	random := rand.New(rand.NewPCG(1, uint64(len(whole))))
	for range 4 {
		off := random.IntN(len(whole))
		piece := bytes.Repeat([]byte{0xA5}, 1+random.IntN(min(len(whole)-off, 20000)))
		if _, err := file.ReadAtContext(context.Background(), piece, int64(off)); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if !bytes.Equal(piece, whole[off:off+len(piece)]) {
			return fmt.Errorf("%d bytes read at %d differ from a whole read", len(piece), off)
		}
	}
	return nil
}

type sparseCase struct {
	Size     int64
	Digest   string
	MostData int64 `json:"most_data"`
}

// check reads only what is not a hole, as cp does.
func (want *sparseCase) check(file *layout.Node) error {
	if file.Size() != want.Size {
		return mismatch("size", file.Size(), want.Size)
	}
	var nonzero []byte
	for end, total := int64(0), int64(0); end < file.Size(); {
		start, err := file.Next(context.Background(), end, false)
		if err != nil {
			return err
		}
		if start == file.Size() {
			break
		}
		if end, err = file.Next(context.Background(), start, true); err != nil {
			return err
		}
		if total += end - start; end <= start || total > want.MostData {
			return fmt.Errorf("data from %d to %d makes %d bytes outside holes", start, end, total)
		}
		data := make([]byte, end-start)
		if _, err := file.ReadAtContext(context.Background(), data, start); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for i, b := range data {
			if b != 0 {
				nonzero = fmt.Appendf(nonzero, "%d=%d\n", start+int64(i), b)
			}
		}
	}
	return checkDigest(nonzero, want.Digest)
}

type csvCase struct {
	Header []string
	Rows   [][]string
	Near   bool
}

func (want *csvCase) check(text []byte) error {
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return err
	}
	if len(rows) != 1+len(want.Rows) {
		return mismatch("rows", len(rows)-1, len(want.Rows))
	}
	if header := rows[0]; !slices.Equal(header[:min(len(header), len(want.Header))], want.Header) {
		return mismatch("header", header, want.Header)
	}
	same := func(a, b string) bool {
		return sameCell(a, b) == nil || want.Near && closeNumbers(json.Number(a), json.Number(b))
	}
	for i, row := range rows[1:] {
		if !slices.EqualFunc(row, want.Rows[i], same) {
			return mismatch(fmt.Sprint("row ", i), row, want.Rows[i])
		}
	}
	return nil
}

// sameCell lets 1e+03 equal 1000.0, but every digit counts.
func sameCell(got, want string) error {
	a, isNumber := new(big.Rat).SetString(got)
	b, wantNumber := new(big.Rat).SetString(want)
	if got == want || isNumber && wantNumber && a.Cmp(b) == 0 {
		return nil
	}
	return mismatch("value", got, want)
}

func checkMentions(text string, words []string) error {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return mismatch("text", text, "a mention of "+word)
		}
	}
	return nil
}

func checkXattrs(node *layout.Node, want map[string]any) error {
	xattrs, err := node.Xattrs()
	if err != nil {
		return err
	}
	got := map[string]any{}
	for _, xattr := range xattrs {
		got[xattr.Name] = xattr.Value
	}
	for name, value := range want {
		text, present := got["user."+name].(string)
		if _, isText := value.(string); present && !isText && value != nil {
			err = errors.Join(err, checkJSON([]byte(text), value))
		} else if got["user."+name] != value {
			err = errors.Join(err, mismatch("user."+name, got["user."+name], value))
		}
	}
	return err
}

func checkJSON(text []byte, want any) error {
	var got any
	if err := decodeJSON(text, &got); err != nil {
		return err
	}
	return containsJSON("JSON", got, want)
}

func containsJSON(where string, got, want any) error {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		if !ok {
			return mismatch(where, got, want)
		}
		var err error
		for name, value := range want {
			if _, present := object[name]; !present {
				return fmt.Errorf("%s lacks %q", where, name)
			}
			err = errors.Join(err, containsJSON(where+"."+name, object[name], value))
		}
		return err
	case []any:
		list, ok := got.([]any)
		if !ok || len(list) != len(want) {
			return mismatch(where, got, want)
		}
		var err error
		for i := range want {
			err = errors.Join(err, containsJSON(fmt.Sprintf("%s[%d]", where, i), list[i], want[i]))
		}
		return err
	case json.Number:
		if number, ok := got.(json.Number); ok && closeNumbers(number, want) {
			return nil
		}
	}
	if got != want {
		return mismatch(where, got, want)
	}
	return nil
}

// closeNumbers holds integers to every digit. A float may be a float32 in its shortest form,
// or a sum made in another order.
func closeNumbers(got, want json.Number) bool {
	if !strings.ContainsAny(want.String(), ".e") {
		return sameCell(got.String(), want.String()) == nil
	}
	a, errGot := got.Float64()
	b, errWant := want.Float64()
	return errGot == nil && errWant == nil && (float32(a) == float32(b) || math.Abs(a-b) <= 1e-9*math.Abs(b))
}
