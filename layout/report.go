package layout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"slices"

	"runfs/internal/format"
	"runfs/internal/usage"
	"runfs/internal/work"
	"runfs/layout/internal/tree"
)

// A refusal's own cause names files that the guest may not know of.
const toldOfRefusal = "permission denied: you may not read a file or folder behind this path; the owner of the mount finds which in .runfs/errors.log"

// badRequests is the kinds of error that lie in what was asked, and not in the data or the daemon.
var badRequests = []error{ErrNotFound, ErrNotFolder, ErrInvalid, ErrRange, ErrNotConstant, ErrNoData, ErrTooLarge, ErrDenied}

type userKey struct{}

// AskedBy says whose errors @errors.log has when it is resolved under the result. Otherwise it has everyone's.
func AskedBy(ctx context.Context, uid uint32) context.Context {
	return context.WithValue(ctx, userKey{}, usage.UID(uid))
}

// Account is a user's counters in .runfs/status.json.
func (t *Tree) Account(uid uint32) *usage.Account { return t.accounts.Of(usage.UID(uid)) }

// Report writes a failure to the log and to .runfs/errors.log, which keeps the latest ones. It
// drops repeats, work that its caller has left, and plain absent names, which shells probe for all the time.
func (t *Tree) Report(path string, err error) { t.report(usage.Anyone, path, err) }

// ReportFor is Report for a user's request. They can then read the cause, so Permit must have been asked.
func (t *Tree) ReportFor(uid uint32, path string, err error) { t.report(usage.UID(uid), path, err) }

func (t *Tree) report(user usage.UID, path string, err error) {
	if isPlainAbsence(err) {
		hint := t.lossHint(path)
		if hint == "" {
			return
		}
		err = fmt.Errorf("%w%s", err, hint)
	}
	if work.Stopped(err) {
		return
	}
	isBadRequest := slices.ContainsFunc(badRequests, func(kind error) bool { return errors.Is(err, kind) })
	t.count(user, isBadRequest)
	cause, told := err.Error(), err.Error()
	if errors.Is(err, os.ErrPermission) && user != usage.UID(os.Geteuid()) {
		told = toldOfRefusal
	}
	if !t.errors.Add(user, path+": "+cause, path+": "+told) {
		return
	}
	attributes := []any{"path", path, "cause", cause}
	if user != usage.Anyone {
		attributes = slices.Insert(attributes, 0, any(slog.Int64("uid", int64(user))))
	}
	if isBadRequest {
		t.log.Info("bad request", attributes...)
	} else {
		t.log.Error("request failed", attributes...)
	}
}

func (t *Tree) count(user usage.UID, isBadRequest bool) {
	accounts := []*usage.Account{&t.total}
	if user != usage.Anyone {
		accounts = append(accounts, t.accounts.Of(user))
	}
	for _, account := range accounts {
		if isBadRequest {
			account.BadRequests.Add(1)
		} else {
			account.Errors.Add(1)
		}
	}
}

// isErrorLog is true of @errors.log, in any folder.
func (t *Tree) isErrorLog(at string) bool {
	if path.Base(at) != tree.ErrorLogName {
		return false
	}
	split, _ := t.split(at)
	return !t.isOnDisk(split.plain)
}

// resolveErrorLog does not mind a folder that fails: who sits in one needs the log most.
func (t *Tree) resolveErrorLog(ctx context.Context, at string) (*Node, error) {
	if folder, err := t.Resolve(ctx, path.Dir("/" + at)[1:]); err == nil && folder.Kind() != Folder {
		return nil, ErrNotFolder
	}
	user, isKnown := ctx.Value(userKey{}).(usage.UID)
	if !isKnown {
		user = usage.Anyone
	}
	node := t.ownNode(at, tree.FileOf(format.Bytes(t.errors.Text(user))))
	node.onlyFor = &user
	return node, nil
}
