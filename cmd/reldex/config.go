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
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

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
}

// readConfig reads the file that is named, or the user's own if there is one.
func readConfig(name string) (c config, err error) {
	name = cmp.Or(name, os.Getenv("RELDEX_CONFIG"))
	path := name
	if dir, err := os.UserConfigDir(); path == "" && err == nil {
		path = filepath.Join(dir, "reldex", "config.yaml")
	}
	f, err := os.Open(path)
	if name == "" && err != nil {
		return c, nil
	} else if err != nil {
		return c, fmt.Errorf("read the settings: %w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(userText(f), maxConfig+1))
	if len(text) > maxConfig {
		err = errors.New("it is larger than 1 MiB")
	}
	if err == nil {
		err = yaml.UnmarshalStrict(text, &c)
	}
	for _, tracker := range c.Trackers {
		if err = cmp.Or(err, checkURL(tracker.URL)); tracker.Project == "" || !strings.Contains(tracker.URL, "{") {
			err = errors.New("a tracker needs a project, and a url with {id} or {number} in it")
		}
	}
	if err = cmp.Or(err, checkURL(c.JiraURL)); err != nil {
		return c, fmt.Errorf("settings in %s: %w", path, err)
	}
	for _, file := range []*string{&c.Index, &c.GitDir, &c.RegistryConfig, &c.CertificateAuthority, &c.IDMSFile, &c.ICSPFile} {
		if rest, inHome := strings.CutPrefix(*file, "~/"); inHome {
			home, _ := os.UserHomeDir()
			*file = filepath.Join(home, rest)
		} else if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return c, nil
}

func checkURL(text string) error {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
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

// addLinkFlags adds --jira-url, and returns a way to the links that result.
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
