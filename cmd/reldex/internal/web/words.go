package web

import "html/template"

func templateFuncs() template.FuncMap { return nil }
