// Package index stores release payloads and the git histories of their
// components, and reads them back.
//
// An index is a directory of files that never change, and one small file,
// CURRENT, that names those of the current generation. A [Writer] stages new
// files beside the old and publishes them with one rename. An [Index] is one
// whole generation, whatever is published after it was opened; it never waits
// for a writer, and needs no right to write.
//
// Releases, commits, branches and the records of fact sets are facts. Changes,
// links, lookups and the search segments are derived from them, and depend on
// nothing else, such as the order in which the facts came. Whatever is read is
// verified first, so damage gives [ErrDamaged] and never a wrong answer.
//
// Package ingest fills an index, and package query answers questions from one.
// docs/architecture.md and docs/format.md describe the design and the files.
package index
