package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// The chime is two rising notes, soft and short enough not to cover speech. Times are in seconds.
const (
	lowNote, highNote = 660, 880 // hertz
	noteLength        = 0.14
	chimeVolume       = 0.15
	// chimeDelay is the longest that audio may take to start. Any later, the sound would mean nothing.
	chimeDelay = 2 * time.Second
)

// chime makes its sound with Web Audio, which needs no file and no rule in a content security policy.
type chime struct {
	*page
	audio ui.Value
}

// unlock starts audio, and returns a promise that settles once the browser has let it. It returns nil
// where there is no Web Audio.
func (c *chime) unlock() (started ui.Value) {
	attempt(func() {
		if c.audio == nil {
			c.audio = c.window.Get("AudioContext").New()
		}
		started = c.audio.Call("resume")
	})
	return started
}

func (c *chime) play() {
	asked, started := c.now(), c.unlock()
	if started == nil {
		return
	}
	c.await(started, func(_ ui.Value, ok bool) {
		if ok && c.now()-asked < chimeDelay {
			start := c.audio.Get("currentTime").Float()
			c.note(lowNote, start)
			c.note(highNote, start+noteLength)
		}
	})
}

func (c *chime) note(hertz, start float64) {
	tone, volume := c.audio.Call("createOscillator"), c.audio.Call("createGain")
	tone.Get("frequency").Set("value", hertz)
	// A tone that starts or stops at full volume clicks.
	gain := volume.Get("gain")
	gain.Call("setValueAtTime", 0, start)
	gain.Call("linearRampToValueAtTime", chimeVolume, start+noteLength/10)
	gain.Call("linearRampToValueAtTime", 0, start+noteLength)
	tone.Call("connect", volume)
	volume.Call("connect", c.audio.Get("destination"))
	tone.Call("start", start)
	tone.Call("stop", start+noteLength)
}

func (c *chime) close() {
	if c.audio != nil {
		c.audio.Call("close")
	}
}
