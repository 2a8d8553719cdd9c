package cache

// Reserve gives up so many bytes of the room of Bulk values to other uses, until release is called, once.
// Bulk keeps a quarter of the budget whatever is reserved, and no metadata is dropped for it.
func (c *Cache) Reserve(bytes int64) (release func()) {
	change := func(by int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reserved += by
		c.giveWay()
	}
	change(bytes)
	return func() { change(-bytes) }
}

// GiveWayTo is Reserve for a number of bytes that changes all the time, and is asked for
// whenever a value is stored. Call it before the cache is shared.
func (c *Cache) GiveWayTo(bytes func() int64) { c.others = bytes }

func (c *Cache) taken() int64 { return c.bytes[Metadata] + c.reserved + c.others() }

func (c *Cache) giveWay() {
	room := max(c.budget/4, c.budget-c.taken())
	for c.lists[Bulk].Len() > 1 && c.bytes[Bulk] > room {
		c.lists[Bulk].RemoveOldest()
	}
}

// Room is about how many bytes of Bulk values would stay, beside the metadata that is kept
// now. It moves in eighths of the budget, so that plans which rest on it seldom change.
func (c *Cache) Room() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	step := max(1, c.budget/8)
	return max(c.budget/4, c.budget-c.taken()/step*step)
}
