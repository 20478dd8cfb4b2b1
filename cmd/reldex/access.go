package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/ingest"
)

// access is the flags that say how to reach registries and repositories.
type access struct {
	ingest.Options
	cmd                           *cobra.Command
	rewrites, authorities         []string
	mirrorSets, contentSourceSets []string
	contents                      contentsRange
}

// addRegistryFlags adds the flags for registries, named as oc names them.
func addRegistryFlags(cmd *cobra.Command) *access {
	c, flags := &access{cmd: cmd}, cmd.Flags()
	flags.BoolVar(&c.Offline, "offline", false, "use no network")
	flags.StringVarP(&c.RegistryConfig, "registry-config", "a", "", "the `FILE` of registry credentials, such as a pull secret (default: those that oc reads)")
	flags.StringArrayVar(&c.authorities, "certificate-authority", nil, "a PEM `FILE` of certificates to trust besides the system's")
	flags.BoolVar(&c.Insecure, "insecure", false, "permit plain HTTP to registries, and unverified certificates")
	flags.StringArrayVar(&c.mirrorSets, "idms-file", nil, "a `FILE` of ImageDigestMirrorSets, whose mirrors are tried first")
	flags.StringArrayVar(&c.contentSourceSets, "icsp-file", nil, "a `FILE` of ImageContentSourcePolicies, whose mirrors are tried first")
	flags.IntVar(&c.PerHost, "max-per-registry", 16, "make at most `N` requests at a time to one host")
	flags.DurationVar(&c.Timeout, "request-timeout", 30*time.Second, "how long a server may keep silent")
	flags.DurationVar(&c.RetryFor, "retry-for", 2*time.Minute, "how long to retry a temporary failure")
	return c
}

// addHistoryFlags adds the flags for reading releases and their history.
func (c *access) addHistoryFlags() *access {
	flags := c.cmd.Flags()
	flags.StringVar(&c.FilterByOS, "filter-by-os", "", "choose from a manifest list by a `PATTERN` for OS/ARCH[/VARIANT]")
	flags.BoolVar(&c.RPMs, "rpms", false, "also read the operating system's list of RPMs from its image")
	flags.VarPF(&c.contents, "contents", "", "also read the Go programs and RPMs in the component images, of all releases or, as in --contents=4.17, of those; implies --rpms for them").NoOptDefVal = allContents
	flags.StringVar(&c.GitDir, "git-dir", "", "read clones from `DIR`/HOST/ORG/REPO before asking any server")
	flags.StringArrayVar(&c.rewrites, "git-rewrite", nil, "given `FROM=TO`, fetch from TO what payloads place at the prefix FROM")
	flags.BoolVar(&c.NoModules, "no-modules", false, "do not collect the Go modules of the pinned commits")
	return c
}

// options joins the flags to the settings.
func (c *access) options(settings config) (ingest.Options, error) {
	o := c.Options
	if !c.cmd.Flags().Changed("offline") {
		o.Offline = settings.Offline
	}
	if !c.cmd.Flags().Changed("insecure") {
		o.Insecure = settings.Insecure
	}
	if !c.cmd.Flags().Changed("rpms") {
		o.RPMs = settings.RPMs
	}
	contents := cmp.Or(c.contents, settings.Contents)
	o.Contents, _ = contents.versions() // Set has checked it
	o.GitDir, o.RegistryConfig = cmp.Or(o.GitDir, settings.GitDir), cmp.Or(o.RegistryConfig, settings.RegistryConfig)
	given := func(files ...string) []string {
		return slices.DeleteFunc(files, func(f string) bool { return f == "" })
	}
	o.CertificateAuthorities = given(append(c.authorities, settings.CertificateAuthority)...)
	o.MirrorFiles = given(slices.Concat(c.mirrorSets, c.contentSourceSets, []string{settings.IDMSFile, settings.ICSPFile})...)
	for _, text := range slices.Concat(c.rewrites, settings.GitRewrites) {
		from, to, _ := strings.Cut(text, "=")
		rewrite := ingest.Rewrite{From: strings.TrimSpace(from), To: strings.TrimSpace(to)}
		if rewrite.From == "" || rewrite.To == "" {
			return o, usagef("a git rewrite must have the form FROM=TO, as in https://github.com/=https://git.example.com/")
		}
		if !slices.ContainsFunc(o.GitRewrites, func(r ingest.Rewrite) bool { return r.From == rewrite.From }) {
			o.GitRewrites = append(o.GitRewrites, rewrite)
		}
	}
	return o, nil
}
