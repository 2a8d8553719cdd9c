package format

import (
	"bytes"
	"strconv"
	"strings"

	"runfs/internal/array"
)

// The functions here end each cell with a comma. endLine replaces a line's last one.

func endLine(dst []byte) []byte {
	dst[len(dst)-1] = '\n'
	return dst
}

// appendCells appends the cells of one element.
func appendCells(dst []byte, t *array.DType, element []byte) []byte {
	switch {
	case t.Kind == array.Bytes:
		return appendTextCell(dst, validText(element))
	case t.Kind == array.Complex:
		dst = append(AppendScalar(dst, array.Float, element[:t.Size/2]), ',')
		return append(AppendScalar(dst, array.Float, element[t.Size/2:]), ',')
	case len(t.Fields) == 0:
		return append(AppendScalar(dst, t.Kind, element), ',')
	}
	for i := range t.Fields {
		field := &t.Fields[i]
		for j := range int(array.Count(field.Shape)) {
			dst = appendCells(dst, &field.Type, element[field.Offset+j*field.Type.Size:][:field.Type.Size])
		}
	}
	return dst
}

// appendNames appends the header of the cells of one element. It may overwrite what follows name.
func appendNames(dst []byte, t array.DType, name []byte) []byte {
	switch {
	case t.Kind == array.Complex:
		dst = appendTextCell(dst, validText(append(name, ".real"...)))
		return appendTextCell(dst, validText(append(name, ".imag"...)))
	case len(t.Fields) == 0:
		return appendTextCell(dst, validText(name))
	case len(name) > 0:
		name = append(name, '.')
	}
	for _, field := range t.Fields {
		for j := range array.Count(field.Shape) {
			dst = appendNames(dst, field.Type, appendIndex(append(name, field.Name...), field.Shape, j))
		}
	}
	return dst
}

// appendIndex spells a flat position as "_2_0".
func appendIndex(name []byte, shape []int64, position int64) []byte {
	if len(shape) == 0 {
		return name
	}
	last := len(shape) - 1
	name = appendIndex(name, shape[:last], position/shape[last])
	return strconv.AppendInt(append(name, '_'), position%shape[last], 10)
}

// countCells counts the cells of one element, with perComplex for each complex number.
func countCells(t array.DType, perComplex int64) int64 {
	if t.Kind == array.Complex {
		return perComplex
	}
	if len(t.Fields) == 0 {
		return 1
	}
	var cells int64
	for _, field := range t.Fields {
		cells += array.Count(field.Shape) * countCells(field.Type, perComplex)
	}
	return cells
}

func appendTextCell(dst, text []byte) []byte {
	// Blank text is quoted, so that it is neither a gap nor, alone on a line, a line that readers skip.
	quoted := len(bytes.TrimLeft(text, " ")) == 0 || bytes.ContainsAny(text, ",\"\r\n")
	if quoted {
		dst = append(dst, '"')
	}
	if isFormula(text) {
		dst = append(dst, '\'')
	}
	for _, b := range text {
		switch b {
		case '"':
			dst = append(dst, `""`...)
		case 0: // readers stop at a NUL, or refuse the file
			dst = append(dst, "\uFFFD"...)
		default:
			dst = append(dst, b)
		}
	}
	if quoted {
		dst = append(dst, '"')
	}
	return append(dst, ',')
}

// isFormula reports whether a spreadsheet might run text. It would not run a signed decimal.
func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " ")
	if len(text) == 0 || strings.IndexByte("=+-@\t\r\n", text[0]) < 0 {
		return false
	}
	if len(bytes.Trim(text, "+-0123456789.eE")) > 0 {
		return true
	}
	_, err := strconv.ParseFloat(string(text), 64)
	return err != nil
}
