openapi: 3.0.3
info:
  title: reldex
  version: "1"
  description: >-
    Questions about indexed OpenShift releases. Routes, parameters and keys are only ever added.
    Every route takes GET and HEAD. An answer that something missing from the index could change
    is still a 200, and lists it under gaps. A release is named by its version, tag, digest or pull spec.
tags:
  - {name: queries, description: The JSON of the commands of the same names. An unknown parameter is a 400.}
  - {name: controller, description: The routes of OpenShift's release controller. Errors are plain text.}
  - {name: server}

paths:
  /api/v1/which:
    get:
      operationId: which
      tags: [queries]
      summary: Which releases have a fix
      description: To find no evidence is a 200 with notSearched set. It does not mean "not fixed".
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}, description: "An issue id, a CVE, GHSA or GO id, a pull request (ORG/REPO#N), a commit, an image digest or MODULE@VERSION, bare or as a URL."}
        - {name: in, in: query, schema: {type: string}, description: A release to answer for.}
        - $ref: "#/components/parameters/arch"
        - &images {name: image, in: query, schema: {type: string}, description: "Only the images with these names or patterns, apart by commas."}
        - {name: all, in: query, schema: {type: boolean}, description: "With in, still list each stream's images."}
      responses:
        "200": {description: The verdicts and their evidence., content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/which/batch:
    post:
      operationId: whichBatch
      tags: [queries]
      summary: Which releases have each of some fixes
      parameters:
        - {name: in, in: query, schema: {type: string}, description: A release to answer for.}
        - $ref: "#/components/parameters/arch"
        - *images
        - {name: all, in: query, schema: {type: boolean}, description: "With in, still list each stream's images."}
      requestBody:
        required: true
        description: Up to 1,000 subjects in 4 MiB, one to a line. A list with bullets or a scanner's table will do.
        content: {text/plain: {schema: {type: string}}}
      responses:
        "200":
          description: An answer for each subject, in order. One that cannot be asked about has an error, and no verdict.
          content:
            application/json:
              schema:
                type: object
                required: [answers]
                properties:
                  answers:
                    type: array
                    items:
                      anyOf:
                        - $ref: "#/components/schemas/Answer"
                        - {type: object, required: [query, error], properties: {query: {type: string}, error: {type: string}}}
                  skipped: {type: array, items: {type: string}, description: "The lines that ask nothing, such as a header."}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/cves:
    get:
      operationId: cves
      tags: [queries]
      summary: The vulnerabilities that a release closes and opens, or still has
      parameters:
        - {name: from, in: query, schema: {type: string}, description: By default the release before.}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: open, in: query, schema: {type: boolean}, description: List all that the release still has.}
        - {name: severity, in: query, schema: {type: string}, description: "Only those rated so or worse: low, moderate, important or critical."}
        - *images
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: The lists., content: {application/json: {schema: {$ref: "#/components/schemas/CVEList"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/rpms:
    get:
      operationId: rpms
      tags: [queries]
      summary: The RPMs of a release's operating system, as oc's --rpmdb and --rpmdb-diff give them
      parameters:
        - {name: from, in: query, schema: {type: string}, description: List only what differs from this release.}
        - {name: to, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/arch"
      responses:
        "200":
          description: 'Versions by name or, with from, such maps under "added" and "removed", and "old" and "new" by name under "changed".'
          content: {application/json: {schema: {type: object, additionalProperties: {oneOf: [{type: string}, {type: object}]}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/modules:
    get:
      operationId: modules
      tags: [queries]
      summary: The Go modules of a release's images
      parameters:
        - {name: from, in: query, schema: {type: string}, description: List only what differs from this release.}
        - {name: to, in: query, required: true, schema: {type: string}}
        - *images
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: The modules., content: {application/json: {schema: {$ref: "#/components/schemas/ModuleListing"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/search:
    get:
      operationId: search
      tags: [queries]
      summary: Fixes, known problems and suspects that match some words
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}, description: Words. Double quotes ask for them side by side.}
        - {name: stream, in: query, schema: {type: string}, description: Keep what this stream contains.}
        - {name: image, in: query, schema: {type: string}, description: "Keep the repositories of the images with these names or patterns, apart by commas."}
        - {name: repo, in: query, schema: {type: string}, description: "Keep this repository: a URL, ORG/REPO or REPO."}
        - {name: from, in: query, schema: {type: string}, description: "Drop what this release contains. With to, it is the release that worked, and the hits are suspects."}
        - {name: to, in: query, schema: {type: string}, description: Keep what this release contains.}
        - {name: fixed-after, in: query, schema: {type: string}, description: Keep what this release lacks and a later one has.}
        - {name: year, in: query, schema: {type: integer, minimum: 0}, description: Keep what was merged in this year.}
        - $ref: "#/components/parameters/arch"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, maximum: 10000, default: 0}}
        - {name: facets, in: query, schema: {type: boolean, default: false}, description: "Count the hits by stream, repository and year."}
      responses:
        "200": {description: The hits., content: {application/json: {schema: {$ref: "#/components/schemas/Results"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/missing:
    get:
      operationId: missing
      tags: [queries]
      summary: The fixes that an upgrade would lose
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: image, in: query, schema: {type: array, items: {type: string}}, description: Keep what concerns these images.}
        - {name: backports, in: query, schema: {type: boolean, default: false}, description: List the fixes that the newer release has and the older has not been given.}
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: What the one has and the other lacks., content: {application/json: {schema: {$ref: "#/components/schemas/Losses"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plan:
    get:
      operationId: plan
      tags: [queries]
      summary: The route of an upgrade, its known risks, and what it brings
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}}
        - {name: to, in: query, schema: {type: string}, description: "A release or a stream; the stream of from if it is left out."}
        - {name: channel, in: query, schema: {type: string, default: stable}, description: "stable, eus, fast or candidate."}
        - {name: versions, in: query, schema: {type: string}, description: The range of versions that the route may stop at.}
        - {name: platform, in: query, schema: {type: string}, description: "Marks what concerns only other platforms than this, such as aws."}
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: "The plan, or why there is no route.", content: {application/json: {schema: {$ref: "#/components/schemas/Upgrade"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/changelog:
    get:
      operationId: changelog
      tags: [queries]
      summary: What changed between two releases
      parameters:
        - {name: from, in: query, schema: {type: string}, description: The release before to if it is left out.}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: complete, in: query, schema: {type: boolean, default: false}, description: "List every change, and mark those that were reverted."}
        - {name: asPublished, in: query, schema: {type: boolean, default: false}, description: Follow the rules that oc had on the day of the release.}
        - {name: image, in: query, schema: {type: array, items: {type: string}}, description: Keep what concerns these images.}
        - $ref: "#/components/parameters/arch"
        - {name: format, in: query, schema: {type: string, enum: [json, markdown], default: json}}
      responses:
        "200":
          description: The changelog, as oc prints it.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Changelog"}}
            text/markdown: {schema: {type: string}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/bugs:
    get:
      operationId: bugs
      tags: [queries]
      summary: "The bugs that a changelog names, or the vendor lists as fixed"
      parameters:
        - {name: from, in: query, schema: {type: string}, description: The release before to if it is left out.}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: complete, in: query, schema: {type: boolean, default: false}, description: "Take them from every change, less those that were reverted."}
        - {name: image, in: query, schema: {type: array, items: {type: string}}, description: Keep what concerns these images.}
        - $ref: "#/components/parameters/arch"
      responses:
        "200":
          description: Their ids, sorted as text.
          content:
            application/json:
              schema:
                type: object
                required: [bugs]
                properties:
                  bugs: {$ref: "#/components/schemas/Names"}
                  notes: {type: array, items: {type: string}}
                  gaps: {$ref: "#/components/schemas/Gaps"}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/info:
    get:
      operationId: info
      tags: [queries]
      summary: A release, as `oc adm release info -o json` prints it
      parameters:
        - {name: release, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: The release., content: {application/json: {schema: {type: object}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/triage:
    post:
      operationId: triage
      tags: [queries]
      summary: A scanner's findings, judged, and the releases that close them
      parameters:
        - {name: in, in: query, schema: {type: string}, description: "The release that was scanned. If it is left out, each finding is judged by the one that has its image's digest."}
        - {name: image, in: query, schema: {type: string}, description: "The image that was scanned, for findings that name none."}
        - {name: severity, in: query, schema: {type: string}, description: "The least that counts: low, moderate, important or critical."}
        - {name: status, in: query, schema: {type: string}, description: "The statuses to list, parted by commas: affected, unknown, fixed or not_affected."}
        - {name: column, in: query, schema: {type: array, items: {type: string}}, description: "Which column of a table holds a field, as FIELD=HEADER."}
        - $ref: "#/components/parameters/arch"
        - {name: format, in: query, schema: {type: string, enum: [json, csv, markdown, html, openvex], default: json}}
      requestBody:
        required: true
        description: The report as the scanner wrote it, of at most 64 MiB, packed or unpacked. Nothing is kept.
        content: {"*/*": {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: The findings, in the format that was asked for. OpenVEX has its own schema.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Triaged"}}
            text/csv: {schema: {type: string}}
            text/html: {schema: {type: string}}
            text/markdown: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/fleet:
    post:
      operationId: fleet
      tags: [queries]
      summary: A site's clusters, what each should take, and when each lacked a fix
      parameters:
        - {name: fix, in: query, schema: {type: array, items: {type: string}}, description: "Up to 10 bugs or vulnerabilities, to be answered for each cluster."}
        - {name: platform, in: query, schema: {type: string}, description: That of the clusters that do not state theirs.}
        - $ref: "#/components/parameters/arch"
        - {name: format, in: query, schema: {type: string, enum: [json, csv, markdown, html, imageset], default: json}}
      requestBody:
        description: One file or archive of clusters, of at most 64 MiB. Nothing is kept. With no body, the clusters are those of the server's settings.
        content: {"*/*": {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: The fleet, in the format that was asked for. A file that cannot be read is a cluster with a problem.
          content:
            application/json: {schema: {$ref: "#/components/schemas/FleetReport"}}
            text/csv: {schema: {type: string}}
            text/html: {schema: {type: string}}
            text/markdown: {schema: {type: string}}
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/list:
    get:
      operationId: list
      tags: [queries]
      summary: The releases, stream by stream and oldest first
      parameters:
        - {name: stream, in: query, schema: {type: string}}
        - {name: versions, in: query, schema: {type: string}, description: 'A range such as ">=4.14 <4.18".'}
        - $ref: "#/components/parameters/arch"
      responses:
        "200": {description: The releases., content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      operationId: status
      tags: [queries]
      summary: The index's size, age and gaps
      responses:
        "200": {description: The state of the index., content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}

  /changelog:
    get:
      operationId: controllerChangelog
      tags: [controller]
      summary: What changed between two releases
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: format, in: query, schema: {type: string, enum: [markdown, html, json], default: markdown}}
        - $ref: "#/components/parameters/arch"
      responses:
        "200":
          description: The changelog. A version that several architectures have means that of amd64.
          content:
            text/plain: {schema: {type: string}}
            text/html: {schema: {type: string}}
            application/json: {schema: {$ref: "#/components/schemas/Changelog"}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}
  /api/v1/releasestream/{stream}/tags:
    get:
      operationId: controllerTags
      tags: [controller]
      summary: A stream's releases, newest first
      parameters:
        - $ref: "#/components/parameters/stream"
        - {name: phase, in: query, schema: {type: string, enum: [Accepted, Rejected, Ready, Pending, Failed]}, description: "Only those in this phase; repeatable. Every release is Accepted."}
        - {name: format, in: query, schema: {type: string, enum: [json, short]}, description: Both give the same reply.}
      responses:
        "200":
          description: The releases.
          content:
            application/json:
              schema:
                type: object
                required: [name, tags]
                properties:
                  name: {type: string}
                  tags: {type: array, items: {$ref: "#/components/schemas/Tag"}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}
  /api/v1/releasestream/{stream}/latest:
    get:
      operationId: controllerLatest
      tags: [controller]
      summary: A stream's newest release
      parameters:
        - $ref: "#/components/parameters/stream"
        - {name: in, in: query, schema: {type: string}, description: A semver range that it must be in.}
        - {name: prefix, in: query, schema: {type: string}, description: "What its version must start with, in whole numbers."}
        - {name: rel, in: query, schema: {type: integer, minimum: 0, default: 0}, description: How many newer ones to pass over.}
        - {name: format, in: query, schema: {type: string, enum: [json, name, pullSpec, downloadURL], default: json}, description: All but json give one line of text.}
      responses:
        "200":
          description: The release.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Tag"}}
            text/plain: {schema: {type: string}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}
  /api/v1/releasestream/{stream}/release/{tag}:
    get:
      operationId: controllerRelease
      tags: [controller]
      summary: A release with its changelog
      parameters:
        - $ref: "#/components/parameters/stream"
        - {name: tag, in: path, required: true, schema: {type: string}, description: A version.}
        - {name: from, in: query, schema: {type: string}, description: The release before it if it is left out.}
        - {name: format, in: query, schema: {type: string, enum: [json, short], default: json}, description: A short reply has no changelog.}
      responses:
        "200":
          description: The release. It has no changelog if no earlier one is indexed.
          content:
            application/json:
              schema:
                type: object
                required: [name, phase]
                properties:
                  name: {type: string}
                  phase: {type: string, enum: [Accepted]}
                  changeLog: {type: string, format: byte, description: "HTML, in base64."}
                  changeLogJson: {$ref: "#/components/schemas/Changelog"}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}
  /api/v1/releasestreams/accepted:
    get:
      operationId: controllerAccepted
      tags: [controller]
      summary: The versions of every stream, newest first
      responses:
        "200": {description: Versions by stream., content: {application/json: {schema: {type: object, additionalProperties: {type: array, items: {type: string}}}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}
  /releasetag/{tag}/json:
    get:
      operationId: controllerInfo
      tags: [controller]
      summary: A release, as `oc adm release info -o json` prints it
      parameters:
        - {name: tag, in: path, required: true, schema: {type: string}, description: A version.}
      responses:
        "200": {description: The release., content: {application/json: {schema: {type: object}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/PlainError"}

  /api/v1/openapi.json:
    get:
      operationId: openapi
      tags: [server]
      summary: This description
      responses:
        "200": {description: An OpenAPI document., content: {application/json: {schema: {type: object}}}}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      tags: [server]
      summary: The index's size and age, and the server's requests, for Prometheus
      responses:
        "200": {description: The text format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/PlainError"}
  /healthz:
    get:
      operationId: health
      tags: [server]
      summary: Whether the server has an index open. It never waits for a query.
      responses:
        "200": {description: It has., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/PlainError"}

components:
  parameters:
    arch: {name: arch, in: query, schema: {type: string}, description: "Consider only amd64, arm64, s390x, ppc64le or multi."}
    stream: {name: stream, in: path, required: true, schema: {type: string}, description: "Such as 4-stable, 4-stable-arm64, 4-dev-preview, 4.17.0-0.nightly, 4-scos-stable or 4.17."}
  responses:
    Unchanged: {description: The reply that If-None-Match names still holds.}
    PlainError: {description: "A release that is not indexed is a 404 under /api/, and a 400 elsewhere. Other statuses are those of the queries.", content: {text/plain: {schema: {type: string}}}}
    Error:
      description: >-
        400 for an invalid or ambiguous question; 404 for a release, stream, image or repository that is
        not indexed; 405, 413 and 414 for another method, a body or too long an address; 500 for a damaged
        index; 503 if the server is busy; 504 if the answer took too long.
      content:
        application/json:
          schema:
            type: object
            required: [status, error]
            properties:
              status: {type: integer}
              error: {type: string}

  schemas:
    Names: {type: array, items: {type: string}}
    Time: {type: string, format: date-time}
    Standing:
      type: string
      enum: [present, partial, reverted, unreleased, unknown, absent]
      description: Only present means that the fix is there. Absent means that there is no evidence of it.
    Gaps:
      type: array
      description: What the index lacks, and the answer needed.
      items:
        type: object
        required: [cause, remedy]
        properties:
          feed: {type: string, description: A feed that is partial or unfinished.}
          part: {type: string, description: "Of that feed: errata, VEX, or a stream of the notes."}
          repo: {type: string}
          images: {$ref: "#/components/schemas/Names"}
          from: {type: string}
          to: {type: string}
          releases: {$ref: "#/components/schemas/Names"}
          cause: {type: string}
          remedy: {type: string}
    Ref:
      type: object
      required: [repo, title]
      properties: &ref
        repo: {type: string, description: A URL.}
        pr: {type: integer}
        commit: {type: string, description: Left out if the change is known only from a published changelog.}
        partOfPR: {type: boolean, description: "Only the commit is meant, and pr is the pull request that brought it in."}
        title: {type: string}

    Answer:
      type: object
      required: [query, kind, streams, matches]
      properties:
        query: {type: string, description: As it was understood.}
        kind: {type: string, enum: [issue, pr, commit, image, erratum, package, risk]}
        risk: &riskSpread
          type: object
          description: A risk of the update graph, with the releases to which some update has it.
          properties: &riskSpreadFields
            name: {type: string}
            url: {type: string}
            message: {type: string}
            fixedIn: {type: string, description: In the last stream.}
            applies: {type: string, enum: [always, unevaluated]}
            promql: {type: string}
            otherPlatform: {type: boolean}
            streams:
              type: array
              items: {type: object, properties: {stream: {type: string}, releases: {$ref: "#/components/schemas/Names"}, fixedIn: {type: string}}}
        vulnerability: {$ref: "#/components/schemas/Vulnerability"}
        images: {$ref: "#/components/schemas/Names"}
        related:
          type: array
          description: The advisories of other flaws that bear on a vulnerability. An open one forbids a yes.
          items:
            type: object
            properties:
              id: {type: string}
              aliases: {$ref: "#/components/schemas/Names"}
              summary: {type: string}
              severity: {type: string}
              status: {$ref: "#/components/schemas/Standing"}
              affected: {$ref: "#/components/schemas/Names"}
              streams: {type: array, items: {$ref: "#/components/schemas/Verdict"}}
        linkedRisks: {type: array, items: *riskSpread, description: The risks that link to the ticket.}
        erratum: {$ref: "#/components/schemas/Erratum"}
        listings: {type: array, items: {$ref: "#/components/schemas/VendorWord"}}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
        title: {type: string, description: That of the change which answers the question most directly.}
        sameNumber: {type: array, items: {$ref: "#/components/schemas/Ref"}, description: The pull requests of a fork's upstream that have the number asked about.}
        caveat: {type: string, description: What the verdicts cannot know.}
        streams: {type: array, items: {$ref: "#/components/schemas/Verdict"}}
        matches: {type: array, items: {$ref: "#/components/schemas/Match"}}
        mentions: {type: array, items: {$ref: "#/components/schemas/Match"}, description: They name it in passing and count for nothing.}
        in: &in
          type: object
          required: [release, status]
          properties:
            release: {type: string}
            status: {$ref: "#/components/schemas/Standing"}
            take: {type: string, description: "The first later release that has the fix, and to which a route leads. It is a pre-release only for a cluster on one."}
            advice: {$ref: "#/components/schemas/Advice"}
            changes: {$ref: "#/components/schemas/Landings"}
            vendor: {$ref: "#/components/schemas/VendorWord"}
            knownIssue: {$ref: "#/components/schemas/Note"}
            openRisk: {type: string, description: An update risk that links to the bug and that the release still has.}
            disputed: {type: boolean, description: The status is unknown because the evidence disagrees.}
            noEvidence: {type: boolean, description: Nothing speaks for the fix or against it.}
            awaited: {$ref: "#/components/schemas/Landings"}
            lacks: {type: array, items: {$ref: "#/components/schemas/Ref"}}
            needsFiles: {type: boolean}
            components: {$ref: "#/components/schemas/Components"}
            repos:
              type: array
              description: "For a vulnerability, each repository that has a fix on any branch."
              items:
                type: object
                required: [repo, status]
                properties:
                  repo: {type: string}
                  status: {$ref: "#/components/schemas/Standing"}
        gaps: {$ref: "#/components/schemas/Gaps"}
        unsearched:
          type: array
          items: {type: string}
          description: The other repositories with gaps, which may hide that an id has more changes.
        notSearched: {type: string}
        disputed: {type: boolean, description: "As in `in`."}
        noEvidence: {type: boolean, description: "As in `in`. Without that, no stream has any evidence."}
    Verdict:
      type: object
      description: How a stream stands to a fix, as of its latest release.
      required: [stream, status]
      properties:
        stream: {type: string}
        status: {$ref: "#/components/schemas/Standing"}
        first: {type: string, description: The release from which on the fix is present.}
        firstStable: {type: string}
        vendor: {$ref: "#/components/schemas/VendorWord"}
        knownIssue: {$ref: "#/components/schemas/Note"}
        disputed: {type: boolean, description: The status is unknown because the evidence disagrees.}
        errata: {type: string}
        oldest: {type: string, description: "If it was judged image by image, the stream's oldest indexed release."}
        latest: {type: string, description: "Likewise its latest, whose images the components are."}
        components: {$ref: "#/components/schemas/Components"}
        architectures: {$ref: "#/components/schemas/Names"}
        inherited: {type: boolean, description: The stream has had it from the default branch from its start.}
        oldestIndexed: {type: boolean, description: "An earlier release, which is not indexed, may have it too."}
        gapBefore: {type: boolean, description: "An earlier release, which a gap hides, may have it too."}
        supportEnded: {type: boolean}
        changes: {$ref: "#/components/schemas/Landings"}
        needsFiles: {type: boolean, description: Only the files could show whether the rest of a partial fix is there in another form.}
        lacks: {type: array, items: {$ref: "#/components/schemas/Ref"}}
        history:
          type: array
          items:
            type: object
            required: [release, status]
            properties:
              release: {type: string}
              status: {$ref: "#/components/schemas/Standing"}
              disputed: {type: boolean}
    VendorWord:
      type: object
      description: The vendor says that a bug is fixed in a release.
      required: [basis, release, source]
      properties:
        basis: {type: string, enum: [vendor]}
        release: {type: string}
        source: {type: string, description: "An erratum's id, or the name of another document."}
        url: {type: string}
        history: {type: string, enum: [absent, partial, reverted], description: "What commits alone say, if they disagree."}
    Erratum:
      type: object
      required: [id, url, cves, bugs]
      properties:
        id: {type: string}
        url: {type: string}
        title: {type: string}
        severity: {type: string}
        issued: {$ref: "#/components/schemas/Time"}
        release: {type: string, description: An erratum of RHEL's has none.}
        cves: {type: array, items: {$ref: "#/components/schemas/Vulnerability"}}
        bugs: {$ref: "#/components/schemas/Names"}
        disputedBugs: {$ref: "#/components/schemas/Names"}
    Vulnerability:
      type: object
      required: [id]
      properties: &vulnerability
        id: {type: string}
        aliases: {$ref: "#/components/schemas/Names"}
        summary: {type: string}
        severity: {type: string, enum: [low, moderate, important, critical]}
    Advice:
      type: object
      description: What else there is to know about the release to take, or why there is none.
      properties:
        risks: {$ref: "#/components/schemas/Names"}
        channel: {type: string, description: "The family of channels that has the route, unless that is stable."}
        routeUnknown: {type: boolean}
        gone: {type: array, items: {type: string}, description: "The images that are not fixed there, but gone."}
        dropped: {type: boolean, description: The image no longer has the package there.}
        outOfReach: {type: string, description: "A later release that has the fix, but that the cluster cannot update to."}
    Claim:
      type: object
      description: What one piece of evidence says of an image.
      required: [status, basis, reason]
      properties: &claim
        status: {type: string, enum: [fixed, not_affected, affected, unknown]}
        basis: {type: string, enum: [vendor, version, binary, commit, related, none], description: Only a scanner's finding can have none.}
        package: {type: string}
        version: {type: string}
        fixedVersion: {type: string}
        program: {type: string, description: "The path of the program that has the package, in an image that was read."}
        directory: {type: string, description: "Of the Go module that has the package, unless that is the root."}
        advisory: {type: string}
        reason: {type: string}
        disputed: {type: boolean, description: The status is unknown because the evidence disagrees.}
        takenFrom: {type: string, description: "The image whose programs this is about, if a Dockerfile takes them from there."}
        ownProgramsOnly: {type: boolean, description: "The image's Dockerfiles were not read, so it may have others' programs too."}
        wholeModule: {type: boolean, description: The advisory names no package.}
    Components:
      type: array
      items:
        type: object
        required: [image, status, basis]
        properties:
          <<: *claim
          image: {type: string, description: Empty for the one entry that concerns every image.}
          others: {type: array, items: {$ref: "#/components/schemas/Claim"}, description: The evidence that was outweighed.}
          take: {type: string, description: The release to take for this image.}
          advice: {$ref: "#/components/schemas/Advice"}
          first: {type: string, description: "In a stream's verdict, the release from which on the image is clear."}
    CVEs:
      type: array
      items:
        type: object
        required: [id, status, components]
        properties:
          <<: *vulnerability
          status: {$ref: "#/components/schemas/Standing"}
          components: {$ref: "#/components/schemas/Components"}
          remaining: {$ref: "#/components/schemas/Names"}
    CVEList:
      type: object
      description: A vulnerability is under closed if some image became clear. Its status says whether all are.
      required: [to, closed, opened, open]
      properties:
        reversed: {type: boolean, description: The second release is the older.}
        from: {$ref: "#/components/schemas/Release"}
        to: {$ref: "#/components/schemas/Release"}
        closed: {$ref: "#/components/schemas/CVEs"}
        opened: {$ref: "#/components/schemas/CVEs"}
        spread: {$ref: "#/components/schemas/CVEs"}
        totals: {type: object, description: How many are open in each release., properties: {before: {type: integer}, after: {type: integer}}}
        images: {$ref: "#/components/schemas/Names"}
        open: {$ref: "#/components/schemas/CVEs"}
        unknown: {$ref: "#/components/schemas/CVEs"}
        unseen: {$ref: "#/components/schemas/Components"}
        caveat: {type: string}
        gaps: {$ref: "#/components/schemas/Gaps"}
    ModuleListing:
      type: object
      required: [to, images]
      properties:
        from: {$ref: "#/components/schemas/Release"}
        to: {$ref: "#/components/schemas/Release"}
        gaps: {$ref: "#/components/schemas/Gaps"}
        images:
          type: array
          items:
            type: object
            required: [image, modules]
            properties:
              image: {type: string}
              note: {type: string, description: Why they may not be all.}
              modules:
                type: array
                items:
                  type: object
                  required: [path]
                  properties:
                    path: {type: string}
                    directory: {type: string}
                    version: {type: string, description: 'The one that is built, or "=> " and what replaces the module.'}
                    was: {type: string}
    Triaged:
      type: object
      description: The release is the oldest of those that were scanned. A report with no findings may have none.
      required: [summary, targets, findings, outside, notUnderstood, files, caveat]
      properties:
        release: {$ref: "#/components/schemas/Release"}
        releases: {type: array, items: {$ref: "#/components/schemas/Release"}, description: "All of them, if there are several."}
        inferred: {type: boolean, description: The release was told from the images' digests.}
        summary:
          type: object
          properties:
            <<: &statusCounts
              affected: {type: integer}
              unknown: {type: integer}
              fixed: {type: integer}
              not_affected: {type: integer}
            bySeverity: &bySeverity
              type: array
              items: {type: object, properties: {<<: *statusCounts, severity: {type: string}}}
            reported: {type: integer, description: "All of the report's findings, before equal ones are folded."}
            outside: {type: integer, description: Those of images in no payload.}
            belowSeverity: {type: integer}
            unidentified: {type: integer, description: Those outside whose image may be a payload's all the same.}
            notUnderstood: {type: integer}
            hidden: {type: integer, description: The findings that are counted but not listed.}
        clusters:
          type: array
          items:
            type: object
            properties:
              <<: *statusCounts
              name: {type: string}
              releases: {type: array, items: {type: string}, description: "Two while it updates, and none if the index has none of its images."}
              alike: {type: array, items: {type: string}, description: Later releases with the same scanned images.}
              outside: {type: integer}
        targets:
          type: array
          description: For each scanned release's stream and the next two, the lowest release in reach that closes as many findings as any.
          items:
            type: object
            properties:
              from: {type: string, description: The scanned release.}
              advice: {$ref: "#/components/schemas/Advice"}
              stream: {type: string}
              release: {type: string, description: Empty if none is known to close anything.}
              closes: {type: integer}
              leaves: {type: integer}
              bySeverity: *bySeverity
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        outside:
          type: array
          description: The images that are in no indexed payload, and are not judged.
          items: {type: object, properties: {image: {type: string}, findings: {type: integer}, reason: {type: string}, unidentified: {type: boolean}}}
        notUnderstood:
          type: array
          description: The rows and files that could not be read, and the scans that failed.
          items: {type: object, properties: {file: {type: string}, line: {type: integer}, reason: {type: string}}}
        files:
          type: array
          description: How each file was read.
          items:
            type: object
            properties:
              name: {type: string}
              format: {type: string, description: Empty if it is no report.}
              findings: {type: integer}
              columns: {type: array, items: {type: object, properties: {field: {type: string}, header: {type: string}, number: {type: integer}}}}
              filledDown: {type: integer, description: The rows whose empty id was taken from the row above.}
              suppressed: {type: integer, description: The findings that the scanner was told to ignore.}
              otherChecks: {type: integer, description: The results that are no vulnerabilities.}
        notes: {$ref: "#/components/schemas/Names"}
        caveat: {type: string}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Finding:
      type: object
      required: [id, severity, image, package, status, basis, evidence, take, count]
      properties:
        id: {type: string}
        aliases: {$ref: "#/components/schemas/Names"}
        summary: {type: string}
        severity: {type: string, enum: [critical, important, moderate, low, unrated]}
        image: {type: string, description: The payload's name for it; empty for the whole release.}
        images: {type: array, items: {type: string}, description: "For the whole release, those that give it its status."}
        release: {type: string, description: The one that it was judged by.}
        disputed: {type: boolean}
        noEvidence: {type: boolean}
        clusters: {$ref: "#/components/schemas/Names"}
        scanned: {type: string, description: The report's name for the image.}
        package: {type: string}
        version: {type: string}
        purl: {type: string}
        status: {type: string, enum: [fixed, not_affected, affected, unknown]}
        basis: {type: string, enum: [vendor, version, binary, commit, none]}
        evidence: {$ref: "#/components/schemas/Claim"}
        others: {type: array, items: {$ref: "#/components/schemas/Claim"}, description: The evidence that was outweighed.}
        take: {type: string, description: The release to update to; empty if none is known or needed.}
        advice: {$ref: "#/components/schemas/Advice"}
        justification: {type: string, description: "Why it is not affected, in the words of OpenVEX."}
        candidate: {type: string, description: "The first release that closes it, if there is none to take and that is a pre-release."}
        closedBy: {type: array, items: {type: string}, description: The targets that close it.}
        count: {type: integer, description: How often the report has it.}
        workloads: {$ref: "#/components/schemas/Names"}
    Landings:
      type: array
      items:
        type: object
        required: [repo, title, evidence]
        properties:
          <<: *ref
          images: {$ref: "#/components/schemas/Names"}
          evidence: {type: string}
    Match:
      type: object
      required: [repo, title, issues, via, evidence, releases]
      properties:
        <<: *ref
        issues: {$ref: "#/components/schemas/Names"}
        branch: {type: string}
        merged: {$ref: "#/components/schemas/Time"}
        via: {type: string, description: "How it was found: title, branch, commit, pr, image, words, original, backport, revert or restores."}
        evidence: {type: string}
        partial: {type: boolean}
        undoes: {type: boolean, description: It takes the fix away.}
        releases:
          type: array
          description: "Per stream, the first release that contains the commit. This is ancestry and no verdict."
          items:
            type: object
            required: [stream, first]
            properties:
              stream: {type: string}
              first: {type: string}

    Note:
      type: object
      description: What Red Hat's release notes say of one fixed bug or known issue.
      required: [release, summary, text, source]
      properties: &note
        release: {type: string}
        knownIssue: {type: boolean, description: "The release has the problem, and not its fix."}
        bugs: {$ref: "#/components/schemas/Names"}
        summary: {type: string}
        text: {type: string}
        workaround: {type: string}
        source: {type: string}

    Results:
      type: object
      required: [query, hits, more, risks, knownIssues, packages]
      properties:
        query: {type: string}
        hits:
          type: array
          items:
            type: object
            required: [repo, title, score, issues, highlight, streams, matches]
            properties:
              <<: *ref
              subject: {type: string, description: "What the hit stands for: which gives the same verdicts for it."}
              score: {type: number}
              issues: {$ref: "#/components/schemas/Names"}
              highlight: {$ref: "#/components/schemas/Line"}
              excerpt: {$ref: "#/components/schemas/Line"}
              streams: {type: array, items: {$ref: "#/components/schemas/Verdict"}}
              matches: {type: array, items: {$ref: "#/components/schemas/Match"}}
              note: {$ref: "#/components/schemas/Note"}
              in: *in
              isRevert: {type: boolean, description: The change takes another away.}
              weak: {type: boolean}
              mends:
                type: array
                description: The later changes that revert a suspect, or name it as the cause of a fault.
                items:
                  type: object
                  properties:
                    <<: *ref
                    reverts: {type: boolean}
                    restored: {type: boolean, description: The revert was undone in its turn.}
                    blame: {type: string, description: The sentence that names the suspect.}
                    release: {type: string, description: "The one to take, or to itself if that has the change."}
                    advice: {$ref: "#/components/schemas/Advice"}
        more: {type: boolean}
        weak: {type: boolean, description: "There are hits, but none fits the words well."}
        unfiltered:
          type: object
          description: How many hits there are without the filters, if those leave none.
          properties: {hits: {type: integer}, partial: {type: boolean}}
        risks:
          type: array
          items: {type: object, properties: {<<: *riskSpreadFields, weak: {type: boolean}, in: *in}}
        knownIssues:
          type: array
          items:
            type: object
            properties:
              <<: *note
              releases: {$ref: "#/components/schemas/Names"}
              streams: {type: array, items: {$ref: "#/components/schemas/Verdict"}}
              weak: {type: boolean}
              in: *in
        from: {type: string, description: Set with to if the hits are suspects.}
        to: {type: string}
        packages:
          type: array
          description: The RPMs and Go modules that changed between from and to, and whose names fit.
          items:
            type: object
            required: [name, kind]
            properties:
              name: {type: string}
              from: {type: string}
              to: {type: string}
              kind: {type: string, enum: [rpm, module]}
              images: {$ref: "#/components/schemas/Names"}
        featureGates:
          type: array
          items: {type: object, properties: {name: {type: string}, changes: {$ref: "#/components/schemas/Names"}}}
        notCompared: {$ref: "#/components/schemas/Names"}
        answers: {type: array, items: {$ref: "#/components/schemas/Answer"}, description: "For each id among the words, if a release stands there too."}
        unmatched: {$ref: "#/components/schemas/Names"}
        leads:
          type: array
          description: Advisories and modules that have the words. Each subject is one for which.
          items: {type: object, required: [subject], properties: {subject: {type: string}, title: {type: string}}}
        erratum: {$ref: "#/components/schemas/Erratum"}
        facets:
          type: object
          required: [streams, repos, years]
          properties:
            streams: {$ref: "#/components/schemas/Counts"}
            repos: {$ref: "#/components/schemas/Counts"}
            years: {$ref: "#/components/schemas/Counts"}
            partial: {type: boolean, description: "Too much matches to be counted, so the counts are of the best hits only."}
        gaps: {$ref: "#/components/schemas/Gaps"}
        notSearched: {type: string}
    Line:
      type: array
      nullable: true
      items:
        type: object
        required: [text]
        properties:
          text: {type: string}
          match: {type: boolean}
    Counts:
      type: array
      items:
        type: object
        required: [value, hits]
        properties:
          value: {type: string}
          hits: {type: integer}

    Losses:
      type: object
      required: [from, to, fixes, unmatched, reverted]
      properties:
        from: {type: string}
        to: {type: string}
        reversed: {type: boolean, description: The second release is the older.}
        backports: {type: boolean}
        images: {$ref: "#/components/schemas/Names"}
        fixes: {type: array, items: {$ref: "#/components/schemas/Loss"}}
        unmatched: {type: array, items: {$ref: "#/components/schemas/Loss"}, description: They have no known counterpart on another branch.}
        reverted: {type: array, items: {$ref: "#/components/schemas/Loss"}}
        uncertain: {type: array, items: {$ref: "#/components/schemas/Loss"}, description: "They are there in part, or perhaps in another form."}
        housekeeping: {type: array, items: {$ref: "#/components/schemas/Loss"}}
        notCompared: {$ref: "#/components/schemas/Names"}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Loss:
      type: object
      required: [repo, title, issues, status]
      properties:
        <<: *ref
        issues: {$ref: "#/components/schemas/Names"}
        merged: {$ref: "#/components/schemas/Time"}
        status: {$ref: "#/components/schemas/Standing"}
        arrivesIn: {type: string, description: It may be of a later stream.}
        note: {type: string, description: Why it is uncertain.}
        awaited: {type: boolean, description: It is merged for the stream that lacks it.}
        backport: {type: boolean, description: It came on a release branch.}
        disputed: {type: boolean, description: The evidence on its bug disagrees.}
        revert:
          type: object
          description: The change that took it out.
          properties:
            <<: *ref
            reason: {type: string, description: In the words of its commit.}
            since: {type: string, description: The first release of the stream that has it.}
        routine: {type: boolean}

    Upgrade:
      type: object
      required: [from, to, arch, channel, hops, compared, gained, lost]
      properties:
        from: {type: string}
        to: {type: string, description: "Empty if a stream was asked for, and none of its releases can be reached."}
        arch: {type: string}
        channel: {type: string, description: "The family of channels, such as stable."}
        why: {type: string, description: How the release of a stream was chosen.}
        hops: {$ref: "#/components/schemas/Hops"}
        safer: {$ref: "#/components/schemas/Hops"}
        noRoute:
          type: object
          required: [target, why]
          properties:
            target: {type: string}
            why: {type: string}
            nearest: {$ref: "#/components/schemas/Hops"}
        risksDate: {$ref: "#/components/schemas/Time"}
        controlPlaneOnly:
          type: array
          description: The stretches over which workers can be paused.
          items: {type: object, properties: {from: {type: string}, to: {type: string}}}
        compared: {type: boolean, description: "If it is false, the empty lists below mean nothing."}
        cves: {$ref: "#/components/schemas/CVEList"}
        gained:
          type: array
          items:
            type: object
            required: [id, component, repo, title]
            properties:
              <<: *ref
              note: {$ref: "#/components/schemas/Note"}
              id: {type: string}
              component: {type: string}
        alreadyFixed: {type: integer, description: How many more bugs are named that from has through backports.}
        lost: {type: array, items: {$ref: "#/components/schemas/Loss"}}
        removed: {type: array, items: {$ref: "#/components/schemas/Loss"}, description: The changes that a revert took out.}
        perhapsLost: {type: array, items: {$ref: "#/components/schemas/Loss"}}
        components: {$ref: "#/components/schemas/Differences"}
        packages: {$ref: "#/components/schemas/Differences"}
        featureGates: {$ref: "#/components/schemas/Differences"}
        newImages: {$ref: "#/components/schemas/Names"}
        removedImages: {$ref: "#/components/schemas/Names"}
        errata: {type: array, items: {type: object, properties: {release: {type: string}, url: {type: string}, title: {type: string}, severity: {type: string}}}}
        platform: {type: string}
        knownIssues: {type: array, items: {type: object, properties: {<<: *note, otherPlatform: {type: boolean}}}}
        support: {$ref: "#/components/schemas/Support"}
        uncollected: {$ref: "#/components/schemas/Gaps"}
        notes: {$ref: "#/components/schemas/Names"}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Support:
      type: object
      required: [stream, status]
      properties:
        stream: {type: string}
        status: {type: string, enum: [supported, ending, extended, ended, unknown]}
        ends: {type: string, format: date, description: The last day of maintenance support.}
        extendedEnds: {type: string, format: date}
    Hops:
      type: array
      items:
        type: object
        required: [from, to, risksKnown, risks]
        properties:
          from: {type: string}
          to: {type: string}
          channel: {type: string}
          risksKnown: {type: boolean, description: "If it is false, to list no risk means nothing."}
          risks: {type: array, items: {$ref: "#/components/schemas/Risk"}}
          before:
            type: array
            description: What must be done first.
            items: {type: object, properties: {kind: {type: string, enum: [acknowledgement, notUpgradeable]}, name: {type: string}, text: {type: string}, command: {type: string}}}
          gatesUnknown: {type: boolean, description: An acknowledgement may be missing from before.}
    Risk:
      type: object
      required: [name, url, message, applies]
      properties:
        name: {type: string}
        url: {type: string}
        message: {type: string}
        fixedIn: {type: string}
        applies: {type: string, enum: [always, unevaluated, "yes", "no"]}
        promql: {type: string, description: It gives 1 on a cluster that the risk applies to.}
        otherPlatform: {type: boolean}
    Differences:
      type: array
      items: {type: object, required: [name], properties: {name: {type: string}, from: {type: string}, to: {type: string}}}

    FleetReport:
      type: object
      required: [date, data, clusters, fixes, vulnerabilities]
      properties:
        date: {$ref: "#/components/schemas/Time"}
        data: {type: object, properties: {newestRelease: {$ref: "#/components/schemas/Time"}, feeds: {$ref: "#/components/schemas/Feeds"}}}
        clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        fixes:
          type: array
          items:
            type: object
            required: [id]
            properties:
              id: {type: string}
              title: {type: string}
              first: {$ref: "#/components/schemas/FixRelease"}
              caveats: {$ref: "#/components/schemas/Names"}
              gaps: {$ref: "#/components/schemas/Gaps"}
        vulnerabilities: {type: array, items: {$ref: "#/components/schemas/Vulnerability"}, description: Those that are open in some cluster.}
        caveat: {type: string}
        uncollected: {$ref: "#/components/schemas/Gaps"}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Cluster:
      type: object
      required: [name, source, release, take, fixes]
      properties:
        name: {type: string}
        id: {type: string}
        source: {type: string}
        problem: {type: string, description: "Why its file could not be read, or its release not be judged."}
        otherProduct: {type: string, description: Set for a hub's cluster that is not OpenShift.}
        release: {type: string}
        arch: {type: string}
        channel: {type: string}
        platform: {type: string}
        support: {$ref: "#/components/schemas/Support"}
        risks: {type: array, items: {$ref: "#/components/schemas/Risk"}, description: Left out if they are not known.}
        take: {type: string, description: Empty if there is none.}
        why: {type: string}
        route: {$ref: "#/components/schemas/Hops"}
        noRoute: {type: boolean}
        vulnerabilities:
          type: object
          description: Left out if they were not judged.
          properties:
            open: {$ref: "#/components/schemas/Names"}
            bySeverity: {type: object, additionalProperties: {type: integer}}
            unknown: {type: integer, description: How many others cannot be ruled out.}
            closedByTake: &closed {type: object, properties: {everywhere: {$ref: "#/components/schemas/Names"}, inPart: {$ref: "#/components/schemas/Names"}}}
            closedLaterInStream: *closed
            closedByLaterStream: *closed
        fixes: {type: array, items: {$ref: "#/components/schemas/ClusterFix"}}
        notes: {$ref: "#/components/schemas/Names"}
    ClusterFix:
      type: object
      required: [id, status, exposed]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/Standing"}
        disputed: {type: boolean}
        noEvidence: {type: boolean}
        take: {type: string}
        advice: {$ref: "#/components/schemas/Advice"}
        first: {$ref: "#/components/schemas/FixRelease"}
        exposed:
          type: array
          description: The times in which it lacked the fix, or may have. An end that is not known is left out.
          items:
            type: object
            properties:
              from: {$ref: "#/components/schemas/Time"}
              to: {$ref: "#/components/schemas/Time"}
              ongoing: {type: boolean}
              unknown: {type: boolean}
              releases: {$ref: "#/components/schemas/Names"}
              endedBy: {type: string}
        noHistory: {type: boolean, description: Its file tells of no past.}
    FixRelease:
      type: object
      required: [release]
      properties:
        release: {type: string}
        date: {type: string, format: date}
        built: {type: boolean, description: "The date is its payload's, and not that of its release notes."}
        orEarlier: {type: boolean}
    Feeds:
      type: array
      items:
        type: object
        required: [name, source, credit]
        properties:
          name: {type: string}
          source: {type: string}
          date: {type: string, format: date-time, description: The publisher's.}
          credit: {type: string}
    Changelog:
      type: object
      required: [from, to]
      properties:
        from: {$ref: "#/components/schemas/Endpoint"}
        to: {$ref: "#/components/schemas/Endpoint"}
        reversed: {type: boolean, description: "In a complete changelog, the second release is the older."}
        components:
          type: array
          items:
            type: object
            required: [name, version]
            properties:
              name: {type: string}
              version: {type: string}
              from: {type: string}
        featureGates:
          type: array
          items:
            type: object
            required: [name, status]
            properties:
              name: {type: string}
              status:
                type: object
                description: By cluster profile, then by feature set.
                additionalProperties: {type: object, additionalProperties: {type: string}}
        newImages: {$ref: "#/components/schemas/Images"}
        removedImages: {$ref: "#/components/schemas/Images"}
        rebuiltImages: {$ref: "#/components/schemas/Images"}
        closedVulnerabilities: {$ref: "#/components/schemas/CVEs"}
        updatedImages: {$ref: "#/components/schemas/Images"}
        packages:
          type: array
          description: The operating system's RPMs that changed.
          items: {type: object, required: [name], properties: {name: {type: string}, from: {type: string}, to: {type: string}}}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Endpoint:
      type: object
      required: [name, created, digest]
      properties:
        name: {type: string}
        created: {$ref: "#/components/schemas/Time"}
        digest: {type: string}
        promotedFrom: {type: string}
    Images:
      type: array
      items:
        type: object
        required: [name, path]
        properties:
          name: {type: string}
          path: {type: string}
          shortCommit: {type: string}
          commit: {type: string}
          imageRef: {type: string}
          commits: {type: array, items: {$ref: "#/components/schemas/Entry"}}
          elidedCommits: {type: integer}
          fullChangeLog: {type: string}
          published: {type: boolean, description: The entries are a published changelog's.}
          direction: {type: string, enum: [forwards, backwards, diverged, unrelated]}
          droppedChanges: {type: integer}
    Entry:
      type: object
      properties:
        bugs: {type: object, additionalProperties: {type: string}, description: URLs by Bugzilla number.}
        issues: {type: object, additionalProperties: {type: string}, description: URLs by key.}
        subject: {type: string}
        pullID: {type: integer}
        pullURL: {type: string}
        commitID: {type: string}
        commitURL: {type: string}
        commitDate: {$ref: "#/components/schemas/Time"}
        revertedBy: {$ref: "#/components/schemas/Ref"}

    Release:
      type: object
      required: [name, version, stream, stable, source]
      properties: &release
        name: {type: string, description: The shortest that fits this release alone.}
        version: {type: string}
        stream: {type: string}
        arch: {type: string}
        digest: {type: string}
        created: {$ref: "#/components/schemas/Time"}
        errata: {type: string}
        stable: {type: boolean}
        source: {type: string, enum: [changelog, listing, image-references, info, manifests, image]}
    Listing:
      type: object
      required: [releases]
      properties:
        releases:
          type: array
          items:
            type: object
            required: [name, version, stream, stable, source, gaps]
            properties:
              <<: *release
              gaps: {type: integer, description: How many repositories lack a commit that it is pinned to.}
              channels: {$ref: "#/components/schemas/Names"}
              risks: {type: array, items: {type: string}, description: Those that some update to it has. Left out if they are not known.}
    State:
      type: object
      required: [format, bytes, updated, releases, repositories, commits, streams]
      properties:
        facts:
          type: array
          description: What the index holds besides releases and commits.
          items:
            type: object
            required: [name, version, records]
            properties:
              name: {type: string}
              version: {type: integer}
              records: {type: integer}
              unknown: {type: boolean, description: Only a later reldex can read it.}
        notesEnd:
          type: array
          description: The streams whose release notes end before their newest release.
          items:
            type: object
            required: [stream, last, newest]
            properties:
              stream: {type: string}
              last: {type: string}
              newest: {type: string}
        feeds: {$ref: "#/components/schemas/Feeds"}
        format: {type: integer}
        bytes: {type: integer, format: int64}
        updated: {$ref: "#/components/schemas/Time"}
        newestCommit: {$ref: "#/components/schemas/Time"}
        newestRelease: {$ref: "#/components/schemas/Release"}
        outdated: {type: boolean}
        releases: {type: integer}
        repositories: {type: integer}
        commits: {type: integer}
        streams:
          type: array
          items:
            type: object
            required: [name, releases, oldest, latest]
            properties:
              name: {type: string}
              releases: {type: integer}
              oldest: {$ref: "#/components/schemas/Release"}
              latest: {$ref: "#/components/schemas/Release"}
        gaps: {$ref: "#/components/schemas/Gaps"}
    Tag:
      type: object
      required: [name, phase, pullSpec]
      properties:
        name: {type: string}
        phase: {type: string, enum: [Accepted]}
        pullSpec: {type: string, description: The public name of releases of its kind.}
