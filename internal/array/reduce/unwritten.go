package reduce

import (
	"context"

	"runfs/internal/array"
)

// Reading over endlessValues in place of counting them would look like a hang.
const endlessValues = 1 << 40

// repeatsUntil returns where a hole or a run of the fill value that starts at first ends, or first
// if there is none. It reads no values. No run of the fill value starts before notBefore.
func repeatsUntil(ctx context.Context, a array.Array, first int64, sparse bool, notBefore *int64) (int64, error) {
	if sparse {
		if data, err := array.Next(ctx, a, first, false); err != nil || data > first {
			return data, err
		}
	}
	if first < *notBefore {
		return first, nil
	}
	end, alike, err := array.Alike(ctx, a, first)
	switch {
	case err != nil && array.Len(a)-first > endlessValues:
		return first, err
	case err != nil: // the damage may lie where this pass does not read
		*notBefore = array.Len(a)
	case alike:
		return end, nil
	default:
		*notBefore = end
	}
	return first, nil
}
