package lists

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"runfs/internal/fault"
)

// spelt is like "entry 7:0,2 9:1", or "7 9" for whole trains.
func spelt(l *List) string {
	text := string(l.Within)
	for _, train := range l.Trains {
		text += fmt.Sprint(" ", train)
		if l.Within != "" {
			text += ":" + strings.ReplaceAll(strings.Trim(fmt.Sprint(l.Of(train)), "[]"), " ", ",")
		}
	}
	return strings.TrimSpace(text)
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var understood = map[string]string{
	"":                          "",
	"train_id,entry\n":          "entry",
	"9\n7\n9":                   "7 9",
	"\ufeff9\r\n\r\n 7\u00a0\r": "7 9",
	"9\r7\r\x1a":                "7 9",
	"# by eye; \"5 in\n9,,\n;;\n  # next\n007\n":                   "7 9",
	"\"# a comment, saved\",\ntrain_id\n\"#another\"\n9\n":         "9",
	"9.0\n1.712000001000000000e+09\n":                              "9 1712000001",
	"18446744073709551615\n":                                       "18446744073709551615",
	"sep=;\nE, eV;Train_ID\n1,5;9\n":                               "9",
	",train_id,x\n0,9,nan\n":                                       "9",
	"1st,train_id\n0,9\n":                                          "9",
	"note\ttrain_id\n\t9\n\xb5m, 5\" jet\t7\n":                     "7 9",
	"note,train_id\n\"a,\n\"\"b\"\"\" , \"9\" \n\"#3\",7\n":        "7 9",
	"\"two\nlines\";\"train_id\"\n\"good\" shot;9\n":               "9",
	"train_id,note\n9,good, bright\n7\n":                           "7 9",
	"train_id\n9\n\ufefftrain_id\n7\ntrain_id\n":                   "7 9",
	"Hits of run 1\ntrain_id,entry\n9,1\n":                         "entry 9:1",
	"2024-05-01: hits, by eye;;\n\nRun;42;\nTrain ID;Entry\n9;1\n": "entry 9:1",
	"Hits\n\"Train\nID\"\n9\n":                                     "9",
	"trainId,pulseId\n9,4\n":                                       "pulse_id 9:4",
	"TRAIN-ID\tCell\u00a0ID\n9\t4\n":                               "cell_id 9:4",
	"train_id,entry,train_id\n9,1,9\n":                             "entry 9:1",
	"cell_id,pulse_id,train_id\n,8,9\n,0,7\n,4,9\n,8,9\n":          "pulse_id 7:0 9:4,8",
	"train_id,entry,pulse_id,cell_id,modules\n9,2,,1,16\n":         "entry 9:2",
	utf16("Train_ID\tCell_ID\tnote\r\n9\t3\t5 μm\r\n7\t1\t\r\n"):   "cell_id 7:1 9:3",
}

var refused = map[string]string{
	"9\n\nall\n":                `line 3: the train_id "all" is not`,
	"9\r\n-5\r\n":               "line 2: ",
	"9.5\n":                     "line 1: ",
	"10.000\n":                  "line 1: ",
	"18446744073709551616\n":    "line 1: ",
	"train_id\n1.7E+09\n":       "line 2: the train_id \"1.7E+09\" has been rounded",
	"train_id;x\n1,712E+09;0\n": "rounded",
	"9,1\n":                     "line 1: it has several cells",
	"shot,score\n9,3\n":         "line 1: \"shot,score\" is neither",
	"Pulses\n9\ntrain_id\n7\n":  "line 1: \"Pulses\" is neither",
	"9x\n":                      "line 1: \"9x\" is neither",
	"Hits\nbright,9\nnote,train_id\nweak,7\n": "line 2: \"bright,9\" looks like data",
	strings.Repeat("a\n", 101) + "train_id\n": "line 1: ",
	"train_id,note\n9,a\n,lost\n":             "line 3: its train_id is empty",
	"train_id,entry\n9\n":                     "line 2: its entry is empty",
	"train_id,score\n\"1\",9,0.5\n":           "line 2: it has 3 cells",
	"x,train_id\n1,5,9\n":                     "line 2: it has 3 cells",
	"train_id,train_id\n9,7\n":                "line 2: the header has train_id twice",
	"train_id,x\n9,\"a\n7,b\n":                "line 2: a quote opens",
	"train_id,x\n9,\"a\n7,\"b\"\n":            "line 2: a quote opens",
	"train_id,x\n9,\"a\nb\"\nz\n":             "line 4: ",
	"9\n" + strings.Repeat("7", 2<<20):        "line 2: it is longer",
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for text, want := range understood {
		for _, file := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if list, err := Read(t.Context(), file); err != nil {
				t.Errorf("%q: %v", text, err)
			} else if got := spelt(list); got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
		}
	}
}

func TestWhatIsNotUnderstoodNamesItsLine(t *testing.T) {
	for text, want := range refused {
		if _, err := Read(t.Context(), strings.NewReader(text)); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %q", text, err, want)
		}
	}
}

func TestAListIsWholeOrAnError(t *testing.T) {
	if _, err := read(t.Context(), strings.NewReader("1\n2\n3\n"), 2); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
	if _, err := read(t.Context(), strings.NewReader("1\n2\n"), 2); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	broken := errors.New("no more")
	if _, err := Read(t.Context(), io.MultiReader(strings.NewReader("1\n2"), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("a failed read: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader(strings.Repeat("#\n\n1\n", 10_000))); !errors.Is(err, context.Canceled) {
		t.Errorf("with nobody waiting: %v", err)
	}
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for range 50 {
		text, want := "entry,train_id\n", map[[2]uint64]bool{}
		for range random.IntN(200) {
			item := [2]uint64{random.Uint64N(8), random.Uint64N(20)}
			text, want[item] = text+fmt.Sprintf("%d,%d\n", item[1], item[0]), true
		}
		list, err := Read(t.Context(), strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		for train := range uint64(9) {
			var numbers []uint64
			for number := range uint64(20) {
				if want[[2]uint64{train, number}] {
					numbers = append(numbers, number)
				}
			}
			if !slices.Equal(list.Of(train), numbers) || slices.Contains(list.Trains, train) != (numbers != nil) {
				t.Fatalf("train %d has %v, want %v", train, list.Of(train), numbers)
			}
		}
	}
}

func BenchmarkTenMillionEntries(b *testing.B) {
	text := []byte("train_id,entry\n")
	for i := range 10_000_000 {
		text = fmt.Appendf(text, "%d,%d\n", 1_712_000_000+i/200, i%200)
	}
	for b.Loop() {
		if list, err := Read(b.Context(), bytes.NewReader(text)); err != nil || len(list.numbers) != 10_000_000 {
			b.Fatal(err)
		}
	}
}

// A list that is understood reads back the same from its plainest spelling.
func FuzzRead(f *testing.F) {
	for _, cases := range []map[string]string{understood, refused} {
		for text := range cases {
			f.Add(text[:min(len(text), 200)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Read(t.Context(), strings.NewReader(text))
		if err != nil {
			if !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(err.Error(), "line ") {
				t.Fatal(err)
			}
			return
		}
		plain := fmt.Sprintf("train_id,%s\n", list.Within)
		for _, train := range list.Trains {
			if list.Within == "" {
				plain += fmt.Sprintln(train)
			}
			for _, number := range list.Of(train) {
				plain += fmt.Sprintf("%d,%d\n", train, number)
			}
		}
		if again, err := Read(t.Context(), strings.NewReader(plain)); err != nil || spelt(again) != spelt(list) {
			t.Fatalf("%s does not read back: %v", spelt(list), err)
		}
	})
}
