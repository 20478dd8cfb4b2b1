package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/query/document"
)

// unfolded is how a command that has no flag for it writes its report.
var unfolded = document.Options{Complete: true}

// reportFormats are those that every report has.
var reportFormats = []string{"text", "json", "markdown", "html", "csv"}

// addReportFlag gives a command the formats that every report has, and any of its own.
func addReportFlag(cmd *cobra.Command, own ...string) *format {
	return addOutputFlag(cmd, slices.Concat(reportFormats, own)...)
}

// printReport prints an answer as JSON, or else its document in the format asked for.
func printReport[Answer any](a *app, output *format, answer Answer, d *document.Document, o document.Options) error {
	if output.value == "json" {
		return a.out.JSON(answer)
	}
	return a.printDocument(output, d, o)
}

func (a *app) printDocument(output *format, d *document.Document, o document.Options) error {
	switch output.value {
	case "markdown":
		return d.Markdown(a.out, o)
	case "html":
		return d.HTML(a.out, o)
	case "csv":
		return cmp.Or(d.CSV(a.out), a.log.Document(d.Warnings(), o))
	}
	return a.out.Document(d, o)
}

// completeFlag adds the flag that unfolds a report.
func completeFlag(cmd *cobra.Command, name, usage string) *document.Options {
	o := &document.Options{CompleteFlag: "--" + name}
	cmd.Flags().BoolVar(&o.Complete, name, false, usage)
	return o
}
