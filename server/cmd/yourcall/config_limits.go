package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/yamlfile"
)

func readLimits(value yamlfile.Value) (limits server.Limits) {
	if !value.Present() {
		return limits
	}
	fields := value.Fields("messages_per_minute", "turns_at_once", "storage_per_user", "keep")
	limits = server.Limits{
		MessagesPerMinute: positive(fields.Get("messages_per_minute"), strconv.Atoi, "a whole number"),
		TurnsAtOnce:       positive(fields.Get("turns_at_once"), strconv.Atoi, "a whole number"),
		StorageBytes:      positive(fields.Get("storage_per_user"), parseSize, "a size with its unit, such as 50MB,"),
		Keep:              positive(fields.Get("keep"), parseAge, "a time with its unit, such as 30d or 12h,"),
	}
	if keep := fields.Get("keep"); strings.HasSuffix(keep.Text(), "m") || limits.Keep > 0 && limits.Keep < time.Hour {
		keep.Fail("keep must be in days or hours, such as 90d or 12h, and at least 1h; m would mean minutes, not months")
	}
	return limits
}

// positive reads a value that may be left out, but not be zero: that could mean "none" as well as "no limit".
func positive[T ~int | ~int64](value yamlfile.Value, parse func(string) (T, error), wanted string) T {
	if !value.Present() {
		return 0
	}
	number, err := parse(value.Text())
	if err != nil || number <= 0 {
		value.Fail("%s must be %s above zero; leave it out for no limit", value.Key, wanted)
	}
	return number
}

func parseSize(text string) (int64, error) {
	if !strings.HasSuffix(strings.ToUpper(text), "B") || strings.Contains(text, ",") { // 1,5GB would be read as 15
		return 0, strconv.ErrSyntax
	}
	bytes, err := humanize.ParseBytes(text)
	return int64(bytes), err
}

// parseAge is time.ParseDuration with days.
func parseAge(text string) (time.Duration, error) {
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		count, err := strconv.ParseUint(days, 10, 16)
		return time.Duration(count) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}
