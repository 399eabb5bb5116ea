// Package matrix tests the dialog by keyboard in Chromium, Firefox and WebKitGTK.
package matrix
