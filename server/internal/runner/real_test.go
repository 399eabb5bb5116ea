//go:build real

package runner

func init() { postgresShare = 1 }
