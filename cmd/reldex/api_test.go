package main

import (
	"cmp"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/reldex/reldex/testdata/rig"
)

const module = "github.com/reldex/reldex/"

// TestReleasedAPIsStillHold compares the exported API with that of each released
// commit. A file of testdata/api has a line for each thing that a program could rely
// on then. To add one, run this at the released commit with $RELDEX_WRITE_API set to its path.
func TestReleasedAPIsStillHold(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"index/...", module+"ingest/...", module+"query/...")
	rig.Must(t, err)
	loaded = slices.DeleteFunc(loaded, func(p *packages.Package) bool { return strings.Contains(p.PkgPath, "/internal") })
	slices.SortFunc(loaded, func(p, q *packages.Package) int { return strings.Compare(p.PkgPath, q.PkgPath) })
	if path := os.Getenv("RELDEX_WRITE_API"); path != "" {
		lines := apiOf(loaded, apiOf(loaded, nil)) // with aliases named as the comparison will name them
		rig.Must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	files, err := filepath.Glob("../../testdata/api/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no released API under testdata: %v", err)
	}
	for _, file := range files {
		released := strings.Split(strings.TrimSpace(readFile(t, file)), "\n")
		now := apiOf(loaded, released)
		for _, line := range released {
			if !slices.Contains(now, line) {
				t.Errorf("%s has this, which is gone or changed: %s", filepath.Base(file), line)
			}
		}
	}
}

// apiOf describes some packages. A released type may have moved and left an alias,
// and is then called by its released name.
func apiOf(loaded []*packages.Package, released []string) (lines []string) {
	releasedNames := map[string]string{}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			object, full := p.Types.Scope().Lookup(name), p.PkgPath+"."+name
			if slices.Contains(released, strings.TrimPrefix(full, module)+" type") {
				releasedNames[types.Unalias(object.Type()).String()] = full
			}
			if object.Exported() {
				lines = append(lines, describeObject(strings.TrimPrefix(full, module), object)...)
			}
		}
	}
	qualified := regexp.MustCompile(regexp.QuoteMeta(module) + `[\w/]+\.\w+`)
	for i, line := range lines {
		lines[i] = qualified.ReplaceAllStringFunc(line, func(name string) string {
			return strings.TrimPrefix(cmp.Or(releasedNames[name], name), module)
		})
	}
	slices.Sort(lines)
	return lines
}

func describeObject(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprint(name, " const ", object.Type(), " = ", object.Val().ExactString())}
	case *types.Func:
		return []string{name + " " + signatureOf(object)}
	case *types.TypeName:
		return describeType(name, types.Unalias(object.Type()))
	}
	return []string{fmt.Sprint(name, " var ", object.Type())}
}

func describeType(name string, t types.Type) []string {
	lines := []string{name + " type"}
	if types.Comparable(t) {
		lines = append(lines, name+" is comparable")
	}
	if fields, isStruct := t.Underlying().(*types.Struct); isStruct {
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
				lines = append(lines, strings.TrimSpace(fmt.Sprint(name, ".", field.Name(), " field ", field.Type(), " ", key)))
			}
		}
	} else {
		lines = append(lines, fmt.Sprint(name, " is ", t.Underlying()))
	}
	for receiver, set := range map[string]*types.MethodSet{name: types.NewMethodSet(t), "*" + name: types.NewMethodSet(types.NewPointer(t))} {
		for method := range set.Methods() {
			if method.Obj().Exported() {
				lines = append(lines, receiver+"."+method.Obj().Name()+" "+signatureOf(method.Obj().(*types.Func)))
			}
		}
	}
	return lines
}

// signatureOf leaves out the names of parameters, which no caller relies on.
func signatureOf(f *types.Func) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	s := f.Signature()
	return types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic()).String()
}
