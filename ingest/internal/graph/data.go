// Package graph reads what is published about updates: the graph data, which has
// the channels and the risks, and the graphs that an update service makes of it.
package graph

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/blang/semver/v4"
	"go.yaml.in/yaml/v2"

	"github.com/reldex/reldex/index/update"
)

// The parts of a copy of the graph data.
const (
	versionFile = "version"
	channelsDir = "channels"
	blocksDir   = "blocked-edges"
	rawFile     = "raw/metadata.json"
)

// knownSchema is the newest schema that this package was written for. A later
// minor version only adds to it.
const knownMajor, knownMinor = 1, 1

// Locate tells whether a path with slashes is that of a file of the graph data.
// If so, root is the directory of that copy, and name the rest of the path.
func Locate(file string) (root, name string, ok bool) {
	dir, base := path.Split(file)
	above, parent := path.Split(strings.TrimSuffix(dir, "/"))
	isYAML := slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(base)))
	switch {
	case base == versionFile:
		return dir, base, true
	case strings.HasPrefix(base, "."): // an editor's, or macOS's
	case parent+"/"+base == rawFile, isYAML && parent == channelsDir, isYAML && parent == blocksDir:
		return above, parent + "/" + base, true
	}
	return "", "", false
}

// A Copy gathers the files of one copy of the graph data, in any order.
type Copy struct {
	data     update.Data
	schema   *semver.Version
	patterns map[string]bool // those that are known to compile
}

// NewCopy returns a copy with no files.
func NewCopy() *Copy {
	return &Copy{patterns: map[string]bool{}}
}

// Add reads a file, by the name that [Locate] gave it.
func (c *Copy) Add(name string, modified time.Time, text []byte) error {
	if modified.After(c.data.Date) {
		c.data.Date = modified
	}
	switch {
	case name == versionFile:
		return c.addSchema(strings.TrimSpace(string(text)))
	case name == rawFile:
		return c.addRaw(text)
	case path.Dir(name) == channelsDir:
		return c.addChannel(text)
	}
	return c.addBlock(text)
}

func (c *Copy) addSchema(text string) error {
	schema, err := semver.Parse(text)
	if err != nil || schema.Major != knownMajor {
		return fmt.Errorf("the graph data's schema version %.40q is not known: this reldex reads %d.x", text, knownMajor)
	}
	c.schema = &schema
	return nil
}

func (c *Copy) addChannel(text []byte) error {
	var channel update.Channel
	if err := yaml.Unmarshal(text, &channel); err != nil {
		return err
	}
	if channel.Name == "" {
		return errors.New("the channel has no name")
	}
	for _, version := range channel.Versions {
		if err := checkVersion("versions", version); err != nil {
			return err
		}
	}
	c.data.Channels = append(c.data.Channels, channel)
	return nil
}

func (c *Copy) addBlock(text []byte) error {
	var file struct {
		To, From string
		FixedIn  string `yaml:"fixedIn"`
		Risk     `yaml:",inline"`
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return err
	}
	if err := cmp.Or(checkVersion("to", file.To), c.checkPattern(file.From)); err != nil {
		return err
	}
	c.data.HasBlocks = true
	block, risk := update.Block{To: file.To, From: file.From, FixedIn: file.FixedIn}, file.Stored()
	if len(risk.Rules) == 0 {
		c.data.Removed = append(c.data.Removed, block)
		return nil
	}
	if risk.Name == "" {
		return errors.New("the risk has no name")
	}
	c.data.Declared = append(c.data.Declared, update.Declaration{Risk: risk, Blocks: []update.Block{block}})
	return nil
}

func checkVersion(field, version string) error {
	if _, err := semver.Parse(version); err != nil {
		return fmt.Errorf("%q has %.40q, which is no version", field, version)
	}
	return nil
}

func (c *Copy) checkPattern(pattern string) error {
	const maxPattern = 4 << 10 // real ones have up to 200 bytes
	switch {
	case c.patterns[pattern]:
		return nil
	case pattern == "":
		return errors.New(`it has no "from"`)
	case len(pattern) > maxPattern:
		return fmt.Errorf(`"from" is longer than the limit of %d bytes`, maxPattern)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fmt.Errorf(`"from" is no regular expression: %w`, err)
	}
	c.patterns[pattern] = true
	return nil
}

// IsEmpty reports whether the copy has no channel and no blocked edge. A file
// that is merely named "version" gives such a copy.
func (c *Copy) IsEmpty() bool {
	return len(c.data.Channels)+len(c.data.Removed)+len(c.data.Declared) == 0
}

// LaterSchema returns the copy's schema version if that may have features which
// are not read, and else "".
func (c *Copy) LaterSchema() string {
	if c.schema == nil || c.schema.Minor <= knownMinor {
		return ""
	}
	return c.schema.String()
}

// Lacks says which part of the graph data the copy does not have, or returns "" if it has all.
func (c *Copy) Lacks() string {
	switch {
	case c.schema == nil:
		return fmt.Sprintf("the graph data has no file %q that states its schema, such as %d.%d.0", versionFile, knownMajor, knownMinor)
	case len(c.data.Channels) == 0:
		return "the graph data has no " + channelsDir + "/"
	case !c.data.HasBlocks:
		return "the graph data has no " + blocksDir + "/"
	}
	return ""
}

// Data returns the copy, which is the same in whichever order its files came.
func (c *Copy) Data() *update.Data {
	data := c.data
	data.Sort()
	return &data
}
