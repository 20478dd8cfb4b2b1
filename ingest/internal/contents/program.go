package contents

import (
	"bytes"
	"debug/buildinfo"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
)

// executableMagics start the executables of Linux, Windows and macOS. The image
// cli-artifacts has an oc for each.
var executableMagics = []string{elfMagic, "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe\x00\x00\x00"}

// IsExecutable reports whether a file's first bytes are those of an executable.
func IsExecutable(head []byte) bool {
	return slices.ContainsFunc(executableMagics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// ReadProgram reads an executable. It returns nil if that is no Go program. One that may
// be, but cannot be read, has only a Problem.
func ReadProgram(file *io.SectionReader) *fact.Program {
	info, err := buildinfo.Read(&budgetReader{file, maxHeaderBytes})
	if err != nil {
		info, err = searchBuildInfo(file)
	}
	switch {
	case err != nil:
		return &fact.Program{Problem: err.Error()}
	case info == nil:
		return nil
	}
	p := describe(info)
	if packages := linkedPackages(file); len(packages) > 0 {
		p.SetPackages(append(packages, p.Package))
	}
	return p
}

func describe(info *debug.BuildInfo) *fact.Program {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	p := &fact.Program{GoVersion: info.GoVersion, Package: info.Path, Module: info.Main.Path, Version: versionOf(&info.Main), Commit: settings["vcs.revision"]}
	if p.Commit == "" {
		p.Commit = commitInFlags(settings["-ldflags"], p.Module)
	}
	if settings["GOOS"] != "" {
		p.Platform = settings["GOOS"] + "/" + settings["GOARCH"]
	}
	for _, dependency := range info.Deps {
		m := fact.Module{Path: dependency.Path, Version: versionOf(dependency)}
		if dependency.Replace != nil {
			m.ReplacePath, m.ReplaceVersion = dependency.Replace.Path, versionOf(dependency.Replace)
		}
		p.Modules = append(p.Modules, m)
	}
	p.Modules = append(p.Modules, fact.Module{Path: p.Module}, fact.Module{Path: fact.StandardLibrary}, fact.Module{Path: fact.NoModule})
	slices.SortStableFunc(p.Modules, func(a, b fact.Module) int { return strings.Compare(a.Path, b.Path) })
	p.Modules = slices.CompactFunc(p.Modules, func(a, b fact.Module) bool { return a.Path == b.Path })
	return p
}

func versionOf(m *debug.Module) string {
	if m.Version == "(devel)" {
		return ""
	}
	return m.Version
}

// commitFlag matches what follows -X in "-X github.com/openshift/oc/pkg/version.commitFromGit=0c63f9d".
var commitFlag = regexp.MustCompile(`(?i)([^\s"'=]+)\.\w*(?:commit|revision)\w*=["']?([0-9a-f]{7,40})\b`)

// commitInFlags returns the commit that the linker was told of: in a variable of the main
// module if there is one, for a library's may be given the library's own commit.
func commitInFlags(flags, module string) string {
	matches := commitFlag.FindAllStringSubmatch(flags, -1)
	if len(matches) == 0 {
		return ""
	}
	own := slices.IndexFunc(matches, func(match []string) bool { return match[1] == "main" || strings.HasPrefix(match[1], module) })
	return matches[max(own, 0)][2]
}

// The build information starts with a header of 32 bytes, at a multiple of 16. From Go 1.18
// on, the version and the modules follow it, each behind its length.
const (
	buildInfoMagic      = "\xff Go buildinf:"
	buildInfoHeaderSize = 32
	buildInfoIsInline   = 0x2 // a flag in the header's byte 15
	buildInfoFrameSize  = 16  // the marks before and after the modules
)

// searchBuildInfo finds the build information that debug/buildinfo does not, as in a program
// whose headers patchelf has rewritten. It returns nil if nothing suggests a Go program.
func searchBuildInfo(file *io.SectionReader) (*debug.BuildInfo, error) {
	offsets, err := findAligned(file, 16, buildInfoMagic[:4])
	if err != nil {
		return nil, err
	}
	isGo := false
	for _, offset := range offsets {
		header := readAt(file, offset, buildInfoHeaderSize)
		if len(header) < buildInfoHeaderSize || !bytes.HasPrefix(header, []byte(buildInfoMagic)) {
			continue
		}
		pointerSize := header[14]
		isGo = isGo || pointerSize == 4 || pointerSize == 8
		if header[15]&buildInfoIsInline != 0 {
			if info := parseBuildInfo(readAt(file, offset+buildInfoHeaderSize, maxBuildInfoSize)); info != nil {
				return info, nil
			}
		}
	}
	head := readAt(file, 0, 64<<10)
	hasBuildID := bytes.Contains(head, []byte("\x04\x00\x00\x00Go\x00\x00")) || bytes.Contains(head, []byte("\x00\x00\x00\x04Go\x00\x00"))
	switch {
	case isGo || hasBuildID:
		return nil, errors.New("it is a Go program whose build information is damaged, or from before Go 1.13")
	case bytes.Contains(head[:min(len(head), 1024)], []byte("UPX!")):
		return nil, errors.New("it is packed with UPX, and may be a Go program")
	}
	return nil, nil
}

func parseBuildInfo(text []byte) *debug.BuildInfo {
	version, text, hasVersion := cutString(text)
	modules, _, hasModules := cutString(text)
	if !hasVersion || !hasModules || !strings.Contains(version, "go1") {
		return nil
	}
	if len(modules) > 2*buildInfoFrameSize {
		modules = modules[buildInfoFrameSize : len(modules)-buildInfoFrameSize]
	}
	info, err := debug.ParseBuildInfo(modules)
	if err != nil {
		return nil
	}
	info.GoVersion = version
	return info
}

// cutString takes a string behind its length from the start of some bytes.
func cutString(text []byte) (s string, rest []byte, ok bool) {
	length, n := binary.Uvarint(text)
	if n <= 0 || length > uint64(len(text)-n) {
		return "", nil, false
	}
	return string(text[n:][:length]), text[n:][length:], true
}
