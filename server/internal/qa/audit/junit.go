package audit

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each check. One that was not run is skipped, and so is a known
// failure, since a CI service would fail the build for it.
func (r *Report) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "yourcall audit " + r.URL, Tests: len(r.Checks), Seconds: r.Took.Seconds(), Output: r.Text()}
	for _, c := range r.Checks {
		test := junitCase{Name: c.ID, Class: "yourcall.audit"}
		switch {
		case c.OK == nil:
			test.Skipped = &junitNote{Message: c.Detail}
			suite.Skipped++
		case c.Known:
			test.Skipped = &junitNote{Message: "Known failure: " + c.Detail}
			suite.Skipped++
		case !*c.OK:
			test.Failure = &junitNote{c.Detail, c.Detail}
			suite.Failures++
		default:
			test.Output = c.Detail
		}
		suite.Cases = append(suite.Cases, test)
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}
