package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/render"
)

const maxConfig = 1 << 20

// config holds the settings that a site repeats. A flag overrides a setting, or
// adds to one that is a list.
type config struct {
	Index                string           `json:"index"`
	Offline              bool             `json:"offline"`
	GitDir               string           `json:"gitDir"`
	GitRewrites          []string         `json:"gitRewrites"`
	RegistryConfig       string           `json:"registryConfig"`
	CertificateAuthority string           `json:"certificateAuthority"`
	Insecure             bool             `json:"insecure"`
	IDMSFile             string           `json:"idmsFile"`
	ICSPFile             string           `json:"icspFile"`
	JiraURL              string           `json:"jiraURL"`
	Trackers             []render.Tracker `json:"trackers"`
	RPMs                 bool             `json:"rpms"`
	Contents             contentsRange    `json:"contents"`
	Backfill             selection        `json:"backfill"`
	Clusters             []string         `json:"clusters"`
}

// readConfig reads the file that is named, or the user's own if there is one.
func readConfig(name string) (c config, err error) {
	path := cmp.Or(name, os.Getenv("RELDEX_CONFIG"), userConfig())
	if path == "" {
		return c, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return c, fmt.Errorf("read the settings: %w", err)
	}
	defer f.Close()
	if err := c.read(f); err != nil {
		return c, fmt.Errorf("settings in %s: %w", path, err)
	}
	files := []*string{&c.Index, &c.GitDir, &c.RegistryConfig, &c.CertificateAuthority, &c.IDMSFile, &c.ICSPFile}
	if isFile := !strings.Contains(c.Backfill.Graph, "://"); isFile {
		files = append(files, &c.Backfill.Graph)
	}
	for i, name := range c.Clusters {
		if _, _, isRelease := release.ParseTag(name); !isRelease {
			files = append(files, &c.Clusters[i])
		}
	}
	for _, file := range files {
		if rest, inHome := strings.CutPrefix(*file, "~/"); inHome {
			home, _ := os.UserHomeDir()
			*file = filepath.Join(home, rest)
		} else if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return c, nil
}

// userConfig returns the path of the user's own settings, or "" if there are none.
// A file that cannot be read still counts: it may be what says "offline: true".
// A home that cannot be entered, as in many containers, has none.
func userConfig() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	dir = filepath.Join(dir, "reldex")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	path := filepath.Join(dir, "config.yaml")
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		return ""
	}
	return path
}

func (c *config) read(r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(userText(r), maxConfig+1))
	if err != nil {
		return err
	}
	if len(text) > maxConfig {
		return errors.New("it is larger than 1 MiB")
	}
	if err := yaml.UnmarshalStrict(text, c); err != nil {
		return err
	}
	for _, tracker := range c.Trackers {
		if tracker.Project == "" || !strings.Contains(tracker.URL, "{") {
			return errors.New("a tracker needs a project, and a url with {id} or {number} in it")
		}
		if err := checkURL(tracker.URL); err != nil {
			return err
		}
	}
	return checkURL(c.JiraURL)
}

// checkURL accepts a web address, or none.
func checkURL(text string) error {
	u, err := url.Parse(text)
	isWeb := err == nil && u.Host != "" && slices.Contains([]string{"http", "https"}, u.Scheme)
	if text != "" && !isWeb {
		return fmt.Errorf("%q is not an http or https URL", text)
	}
	return nil
}

func defaultIndex() (string, error) {
	dir, err := os.Getenv("XDG_DATA_HOME"), error(nil)
	switch {
	case dir != "":
	case runtime.GOOS == "windows":
		dir, err = os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		dir, err = os.UserConfigDir() // Application Support
	default:
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("name an index with --index: %w", err)
	}
	return filepath.Join(dir, "reldex"), nil
}

// addLinkFlags adds --jira-url, and returns a function that gives the links once
// the flags and the settings have been read.
func (a *app) addLinkFlags(cmd *cobra.Command) func() render.Links {
	var jira string
	cmd.Flags().Func("jira-url", "the base `URL` of Jira, for links (default https://issues.redhat.com)", func(value string) error {
		jira = strings.TrimSpace(value)
		return checkURL(jira)
	})
	return func() render.Links {
		return render.Links{Jira: cmp.Or(jira, a.config.JiraURL), Trackers: a.config.Trackers}
	}
}
