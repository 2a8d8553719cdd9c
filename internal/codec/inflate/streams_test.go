package inflate

import (
	"math/rand/v2"
	"slices"
)

type bitWriter struct {
	data  []byte
	count int
}

func (w *bitWriter) number(value, width int) {
	for i := range width {
		if w.count%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.count/8] |= byte(value >> i & 1 << (w.count % 8))
		w.count++
	}
}

// symbol writes the canonical code, which counts the room that earlier symbols take.
func (w *bitWriter) symbol(symbol int, lengths []int) {
	code, own := 0, lengths[symbol]
	for other, length := range lengths {
		if length > 0 && (length < own || length == own && other < symbol) {
			code += 1 << (own - length)
		}
	}
	for i := own - 1; i >= 0; i-- {
		w.number(code>>i, 1)
	}
}

// randomLengths makes a complete code by splitting leaves, most often the newest.
func randomLengths(rng *rand.Rand, count int) []int {
	lengths := []int{0}
	for len(lengths) < count {
		i := len(lengths) - 1
		if rng.IntN(4) == 0 {
			i = rng.IntN(len(lengths))
		}
		if lengths[i] < maxCodeLength {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	rng.Shuffle(count, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

// randomStream makes a valid block with random codes, in which rare symbols are as common as any.
func randomStream(rng *rand.Rand, symbols int) []byte {
	literals, distances := randomLengths(rng, 286), randomLengths(rng, 30)
	var w bitWriter
	w.number(1|blockDynamic<<1, 3)
	w.number(len(literals)-257, 5)
	w.number(len(distances)-1, 5)
	w.number(len(lengthOrder)-4, 4)
	lengthCode := append(slices.Repeat([]int{4}, 16), 0, 0, 0)
	for _, symbol := range lengthOrder {
		w.number(lengthCode[symbol], 3)
	}
	for _, length := range slices.Concat(literals, distances) {
		w.symbol(length, lengthCode)
	}
	atLeast := 0 // bytes so far
	for range symbols {
		length, distance := rng.IntN(29), rng.IntN(30)
		if rng.IntN(2) == 0 || 2<<(distance/2) > atLeast {
			w.symbol(rng.IntN(256), literals)
			atLeast++
			continue
		}
		w.symbol(257+length, literals)
		w.number(rng.Int(), max(0, length%28/4-1))
		w.symbol(distance, distances)
		w.number(rng.Int(), max(0, distance/2-1))
		atLeast += 2 << (length / 4)
	}
	w.symbol(256, literals)
	return w.data
}
