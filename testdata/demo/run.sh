#!/bin/sh
# Shows each job on the sample, which `make demo` has written into .demo.
set -eu
export RELDEX_INDEX=.demo/index

# show HEADING LINES ARGS... runs reldex, and prints the first lines of its answer.
# Exit code 4 is the answer "no", and not a failure.
show() {
	heading=$1 lines=$2
	shift 2
	[ -z "$heading" ] || printf '\n# %s\n' "$heading"
	printf '$ reldex %s\n' "$*"
	bin/reldex "$@" >.demo/answer 2>.demo/notes || [ $? = 4 ] || { cat .demo/notes >&2; exit 1; }
	head -n "$lines" .demo/answer
	[ "$(wc -l <.demo/answer)" -le "$lines" ] || echo …
}

show 'Fill an index on the connected host' 9 --index .demo/connected ingest --offline --git-dir .demo/git \
	.demo/releases .demo/published testdata/demo/published
show 'Carry it across the air gap' 9 --index .demo/connected export .demo/all.reldex
show '' 9 import .demo/all.reldex
show 'What changed?' 12 changelog 4.1.1 4.1.2 -o text
show 'Which fix is about this?' 9 search packets dropped
show 'Does my release have it?' 9 which OCPBUGS-150 --in 4.2.0
show 'Which images does a CVE affect?' 9 which CVE-2025-2222 --in 4.2.0
show "Which of a scanner's findings are real?" 11 triage testdata/demo/scan.csv --in 4.1.1
show 'How do I upgrade?' 8 plan 4.1.2 4.2
show 'Which of my clusters lack a fix?' 10 fleet testdata/demo/clusters --fix OCPBUGS-150
printf '\n# For the same in a browser, run: bin/reldex --index .demo/index serve\n'
