package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"runfs/internal/fault"
)

const (
	keysPerPage  = 1000
	maxListPages = 2000
)

var bucketName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)

// s3Path is an object or a prefix.
type s3Path struct {
	store       *Store
	bucket, key string
	isPrefix    bool // known to be one, as by a slash at its end
}

// locateS3 takes the key literally, as the AWS CLI does.
func (s *Store) locateS3(source string) (Location, error) {
	bucket, key, _ := strings.Cut(source, "/")
	if !bucketName.MatchString(bucket) || strings.Contains(key, "?") {
		return nil, fault.New(fault.ErrInvalid, "an S3 SOURCE is s3://BUCKET/KEY, with no credentials or query: those come from the AWS variables and config files")
	}
	trimmed := strings.TrimRight(key, "/")
	return s3Path{s, bucket, trimmed, trimmed == "" || trimmed != key}, nil
}

func (p s3Path) String() string            { return strings.TrimSuffix("s3://"+p.bucket+"/"+p.key, "/") }
func (p s3Path) identity() string          { return p.String() }
func (p s3Path) LocalPath() (string, bool) { return "", false }
func (p s3Path) Base() string              { return cmp.Or(p.key[strings.LastIndexByte(p.key, '/')+1:], p.bucket) }

func (p s3Path) Parent() Location {
	return s3Path{p.store, p.bucket, p.key[:max(0, strings.LastIndexByte(p.key, '/'))], true}
}

func (p s3Path) Child(name string) Location {
	if !leadsDown(name) {
		return nowhere{p, name}
	}
	return p.child(name)
}

func (p s3Path) child(name string) s3Path { return s3Path{p.store, p.bucket, p.prefix() + name, false} }

func (p s3Path) prefix() string {
	if p.key == "" {
		return ""
	}
	return p.key + "/"
}

// Stat takes a name that is both an object and a prefix for the object, unless that
// is empty: some tools mark folders so.
func (p s3Path) Stat() (Info, error) {
	p.store.statCalls.Add(1)
	if p.isPrefix {
		return p.statPrefix()
	}
	first, err := p.store.network.probe(p, 1)
	if err == nil && first.size == 0 || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fault.ErrDenied) {
		info, listErr := p.statPrefix()
		switch {
		case errors.Is(listErr, fs.ErrNotExist), err == nil && errors.Is(listErr, fault.ErrDenied):
		case errors.Is(listErr, fault.ErrDenied) && errors.Is(err, fs.ErrNotExist):
			return Info{}, fmt.Errorf("%s: %w, or it is a prefix that may not be listed", p, err)
		default:
			return info, listErr
		}
	}
	if err != nil {
		return Info{}, at(p, err)
	}
	return first.info(p), nil
}

func (p s3Path) statPrefix() (Info, error) {
	page, err := p.listPage(nil, 1)
	if err != nil {
		return Info{}, err
	}
	if p.key != "" && len(page.Contents)+len(page.CommonPrefixes) == 0 && !aws.ToBool(page.IsTruncated) {
		return Info{}, absent(p)
	}
	return Info{IsDir: true}, nil
}

func (p s3Path) Open() (File, error) {
	if p.isPrefix {
		return nil, isFolder(p)
	}
	return p.store.openRemote(p)
}

func (p s3Path) Named(name string, reach Reach) (Location, error) {
	return p.store.namedRemote(p, name, reach)
}

func (p s3Path) get(ctx context.Context, byteRange string, want edition) (*http.Response, error) {
	input := &s3.GetObjectInput{Bucket: &p.bucket, Key: &p.key, Range: &byteRange}
	if etag, since := want.conditions(); etag != "" {
		input.IfMatch = &etag
	} else if !since.IsZero() {
		input.IfUnmodifiedSince = &since
	}
	return p.store.getObject(ctx, input)
}

func (p s3Path) listPage(token *string, keys int32) (page *s3.ListObjectsV2Output, err error) {
	err = p.store.network.do(p.store.network.ctx, func(a attempt) (err error) {
		page, err = p.store.listObjects(a.ctx, &s3.ListObjectsV2Input{
			Bucket: &p.bucket, Prefix: new(p.prefix()), Delimiter: new("/"), ContinuationToken: token, MaxKeys: &keys,
			EncodingType: types.EncodingTypeUrl, // XML cannot carry every key
		})
		return err
	})
	return page, at(p, err)
}

func (p s3Path) List() ([]Entry, error) {
	entries := []Entry{}
	exists := p.key == ""
	var token *string
	for range maxListPages {
		page, err := p.listPage(token, keysPerPage)
		if err != nil {
			return nil, err
		}
		entries = append(entries, p.entries(page)...)
		exists = exists || len(page.Contents)+len(page.CommonPrefixes) > 0
		if !aws.ToBool(page.IsTruncated) {
			if !exists {
				return nil, p.notListable()
			}
			return withoutTwins(entries), nil
		}
		if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(token) {
			return nil, fmt.Errorf("%s: the server cut the listing short, and gave no way to go on", p)
		}
		token = page.NextContinuationToken
	}
	return nil, fault.New(fault.ErrTooLarge, "%s: the listing has over %d pages; name a longer prefix", p, maxListPages)
}

// notListable explains an empty listing.
func (p s3Path) notListable() error {
	if !p.isPrefix {
		if _, err := p.store.network.probe(p, 1); err == nil {
			return notFolder(p)
		}
	}
	return absent(p)
}

func (p s3Path) entries(page *s3.ListObjectsV2Output) []Entry {
	// Keys such as "a//b" and the folder's own marker have no name that a path could hold.
	nameOf := func(key *string, suffix string) (string, bool) {
		name := aws.ToString(key)
		if plain, err := url.QueryUnescape(name); err == nil && page.EncodingType == types.EncodingTypeUrl {
			name = plain
		}
		name, isInside := strings.CutPrefix(name, p.prefix())
		name = strings.TrimSuffix(name, suffix)
		return name, isInside && leadsDown(name) && !strings.Contains(name, "/")
	}
	var entries []Entry
	for _, o := range page.Contents {
		if name, ok := nameOf(o.Key, ""); ok {
			info := edition{aws.ToString(o.ETag), aws.ToTime(o.LastModified).UTC(), aws.ToInt64(o.Size)}.info(p.child(name))
			entries = append(entries, Entry{Name: name, Info: &info})
		}
	}
	for _, folder := range page.CommonPrefixes {
		if name, ok := nameOf(folder.Prefix, "/"); ok {
			entries = append(entries, Entry{Name: name, IsDir: true, Info: &Info{IsDir: true}})
		}
	}
	return entries
}

// withoutTwins sorts entries, and settles a name that is both an object and a prefix as Stat does.
func withoutTwins(entries []Entry) []Entry {
	rank := func(e Entry) int {
		switch {
		case e.IsDir:
			return 1
		case e.Info.Size == 0:
			return 2
		}
		return 0
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(strings.Compare(a.Name, b.Name), rank(a)-rank(b)) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Name == b.Name })
}
