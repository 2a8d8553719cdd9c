package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxReplies bounds the parts in which a server may send one range.
const maxReplies = 4096

// object is a remote file, of whatever version.
type object interface {
	Location
	// get asks for a range on the conditions of want, which may be zero. A reply
	// that is not a success is a statusError.
	get(ctx context.Context, byteRange string, want edition) (*http.Response, error)
	// identity tells apart objects that String shows alike.
	identity() string
}

// opening is the answer to a first request for an object.
type opening struct {
	edition
	head []byte    // as much as the server gave
	date time.Time // by the server's clock
}

// probe finds an object's edition and first bytes. It uses GET, since that is all
// that a presigned URL allows, and a refused HEAD does not say why.
func (n *network) probe(o object, length int64) (opening, error) {
	var first opening
	err := n.do(n.ctx, func(a attempt) error {
		reply, err := o.get(a.ctx, rangeHeader(0, length), edition{})
		if e, ok := errors.AsType[*statusError](err); ok && e.status == http.StatusRequestedRangeNotSatisfiable {
			if total := e.header.Get("Content-Range"); total == "" || total == "bytes */0" {
				first = opening{edition: editionOf(e.header, 0)} // only an empty file lacks byte 0
				return nil
			}
		}
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		var sent int64
		if first.edition, sent, err = checkRange(reply, 0, length); err != nil {
			return err
		}
		first.date, _ = http.ParseTime(reply.Header.Get("Date")) // zero if it is absent
		first.head = make([]byte, sent)
		return a.readBody(reply.Body, first.head)
	})
	return first, err
}

// readRange fills pieces, one after the other, from offset in that edition of o.
func (n *network) readRange(ctx context.Context, o object, want edition, offset int64, pieces [][]byte) error {
	var length int64
	for _, piece := range pieces {
		length += int64(len(piece))
	}
	var err error
	for done, replies := int64(0), 0; done < length && err == nil; replies++ {
		if replies == maxReplies {
			err = fmt.Errorf("the server sent only %d bytes in %d replies, so download the file first", done, replies)
			break
		}
		err = n.do(ctx, func(a attempt) error {
			sent, err := a.requestRange(o, want, offset+done, length-done, part(pieces, done, length))
			done += sent
			return err
		})
	}
	switch status := statusOf(err); {
	case err == nil:
		return nil
	case errors.Is(err, errReplaced), status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return changed(o, "was replaced")
	case errors.Is(err, fs.ErrNotExist):
		return changed(o, "was deleted")
	}
	return fmt.Errorf("%s, bytes %d to %d: %w", o, offset, offset+length, err)
}

// requestRange makes one request, which the server may answer with only the start of the range.
func (a attempt) requestRange(o object, want edition, offset, length int64, pieces [][]byte) (sent int64, err error) {
	reply, err := o.get(a.ctx, rangeHeader(offset, length), want)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	got, sent, err := checkRange(reply, offset, length)
	switch {
	case err != nil:
		return 0, err
	case want.hasStrongETag() && got.etag == "", !got.isPinnable():
		return 0, errors.New("the server's reply does not say which version it is from")
	case got.tag() != want.tag():
		return 0, errReplaced // the server has ignored the conditions
	}
	if err := a.readBody(reply.Body, part(pieces, 0, sent)...); err != nil {
		return 0, err
	}
	return sent, nil
}

// part is the bytes from start up to end of pieces that are laid end to end.
func part(pieces [][]byte, start, end int64) (within [][]byte) {
	for _, piece := range pieces {
		size := int64(len(piece))
		if start < size && end > 0 {
			within = append(within, piece[max(start, 0):min(end, size)])
		}
		start, end = start-size, end-size
	}
	return within
}

var errReplaced = errors.New("another version")

func rangeHeader(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

var contentRange = regexp.MustCompile(`^bytes (\d+)-(\d+)/(\d+)$`)

// checkRange makes sure that a reply holds the range asked for, or its start, and says how many bytes that is.
func checkRange(reply *http.Response, offset, length int64) (got edition, sent int64, err error) {
	for encoding := range strings.SplitSeq(strings.Join(reply.Header.Values("Content-Encoding"), ","), ",") {
		switch encoding = strings.ToLower(strings.TrimSpace(encoding)); encoding {
		case "", "identity", "aws-chunked": // some servers keep that label from the upload, whose framing they have removed
		default:
			return got, 0, fmt.Errorf("the server sends it with Content-Encoding %.20q, so it cannot be read by ranges", encoding)
		}
	}
	if reply.StatusCode != http.StatusPartialContent {
		if reply.StatusCode == http.StatusOK && offset == 0 && reply.ContentLength >= 0 && reply.ContentLength <= length {
			return editionOf(reply.Header, reply.ContentLength), reply.ContentLength, nil // all of it was asked for
		}
		return got, 0, fmt.Errorf("the server ignores Range requests (it answered %d), so download the file first", reply.StatusCode)
	}
	answered := reply.Header.Get("Content-Range")
	var numbers [3]int64
	if match := contentRange.FindStringSubmatch(answered); match != nil {
		for i, digits := range match[1:] {
			if n, err := strconv.ParseInt(digits, 10, 62); err == nil { // leaves room to add a block
				numbers[i] = n
			} else {
				numbers[i] = -1
			}
		}
	}
	start, end, size := numbers[0], numbers[1]+1, numbers[2]
	if start != offset || end <= start || end > min(offset+length, size) || reply.ContentLength >= 0 && reply.ContentLength != end-start {
		return got, 0, fmt.Errorf("the server answered Range %q with another range, %.70q", rangeHeader(offset, length), answered)
	}
	return editionOf(reply.Header, size), end - start, nil
}

func (a attempt) readBody(body io.Reader, pieces ...[]byte) error {
	for _, piece := range pieces {
		if err := a.fill(piece, body); err != nil {
			return err
		}
	}
	if n, _ := io.ReadFull(body, make([]byte, 1)); n > 0 {
		return errors.New("the server sent more than the range that it announced")
	}
	return nil
}
