// Package reader tests what the Orca screen reader says of the widget, in Chromium and Firefox.
// The tests need the build tag reader.
package reader
