package filter

import (
	"errors"

	"runfs/internal/codec/zfp"
)

func checkZFP(params []uint32) error {
	if _, err := zfp.ParseHeader(params); errors.Is(err, ErrUnsupported) {
		return err
	}
	return nil
}

func decodeZFP(w *workspace, params []uint32, src []byte) ([]byte, error) {
	header, err := zfp.ParseHeader(params)
	if err != nil {
		return nil, err
	}
	out, err := w.output(header.Size())
	if err != nil {
		return nil, err
	}
	return out, header.Decode(out, src)
}
