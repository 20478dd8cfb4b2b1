package fulltext

import "math"

// BM25's usual constants: how soon a repeated term stops adding to a score, and
// how much a long field weakens its terms.
const saturation, lengthWeight = 1.2, 0.75

// padding is added to every field's length, as a share of the usual one. Without
// it BM25 prefers a title of two words, which says little, to any other.
const padding = 0.5

// A curve tells how strongly a field has a term. A term that stands once in a
// field of the usual length has the field's weight.
type curve struct {
	field
	known [4][512]float32 // by frequency less one, and length: few cases recur very often
}

func (c *curve) strength(frequency, length uint64) float32 {
	frequency, length = min(frequency, uint64(len(c.known))), min(length, uint64(len(c.known[0])-1))
	known := &c.known[frequency-1][length]
	if *known == 0 {
		*known = float32(c.weight * c.bm25(frequency, float64(length)) / c.bm25(1, c.length))
	}
	return *known
}

// bm25 is the formula's term for frequency. It takes the frequency's root, as bleve does.
func (c *curve) bm25(frequency uint64, length float64) float64 {
	tf := math.Sqrt(float64(frequency))
	relativeLength := (length/c.length + padding) / (1 + padding)
	return tf / (tf + saturation*(1-lengthWeight+lengthWeight*relativeLength))
}
