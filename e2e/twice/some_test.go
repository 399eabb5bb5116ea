//go:build !real

package twice

const everyCombination = false
