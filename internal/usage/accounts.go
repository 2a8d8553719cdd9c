// Package usage keeps what a daemon tells of its users: their counters, and the causes of their errors.
package usage

import (
	"strconv"
	"sync"
	"sync/atomic"
)

// UID is a user's number, or Anyone.
type UID int64

// Anyone stands for callers that are not told apart, such as a server's clients.
const Anyone UID = -1

// MostAccounts bounds the users who are counted on their own. Those who come later share one account.
const MostAccounts = 4096

// Account is the counters of one user.
type Account struct {
	BytesRead, Errors, BadRequests atomic.Int64
}

// Accounts may be used as its zero value.
type Accounts struct {
	byUser sync.Map // of *Account
	others Account

	mu    sync.Mutex // for opening an account
	count int
}

// Of takes a lock only at a user's first request. The result stays theirs, so it can be kept.
func (a *Accounts) Of(user UID) *Account {
	if account, ok := a.byUser.Load(user); ok {
		return account.(*Account)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	account, ok := a.byUser.Load(user)
	switch {
	case ok:
	case a.count == MostAccounts:
		account = &a.others
	default:
		account = new(Account)
		a.byUser.Store(user, account)
		a.count++
	}
	return account.(*Account)
}

// Counters has those of each user by their number, and those beyond MostAccounts as "others".
func (a *Accounts) Counters() map[string]Counters {
	all := map[string]Counters{}
	for user, account := range a.byUser.Range {
		all[strconv.FormatInt(int64(user.(UID)), 10)] = account.(*Account).counters()
	}
	if len(all) == MostAccounts {
		all["others"] = a.others.counters()
	}
	return all
}

func (a *Account) counters() Counters {
	return Counters{"bytes_read": a.BytesRead.Load(), "errors": a.Errors.Load(), "bad_requests": a.BadRequests.Load()}
}
