package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/web"
)

func newServe(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the index as web pages and an HTTP API",
		Long: `Serve the index, read-only, as web pages, as JSON under /api/v1/, and by the
release controller's routes. A new import or ingest shows without a restart.`,
		Example: "  reldex serve --listen 0.0.0.0:8443 --tls-cert tls.crt --tls-key tls.key",
		Args:    cobra.NoArgs,
	}
	var o web.Options
	cmd.Flags().StringVar(&o.Listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&o.CertFile, "tls-cert", "", "serve HTTPS with the certificate in this PEM `FILE`")
	cmd.Flags().StringVar(&o.KeyFile, "tls-key", "", "the PEM `FILE` of the certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	links := a.addLinkFlags(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, _ []string) error {
		ctx, stop := interruptible(cmd)
		defer stop()
		setHeapGrowth(servingGrowth)
		o.Index, o.Links, o.Log = a.dir, links(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		o.Clusters = a.config.Clusters
		o.Ready = func(url string) {
			a.out.Lines("Serving " + url)
			_ = a.out.Flush() // the server is of use even if nobody reads this
		}
		return web.Serve(ctx, o)
	})
	return cmd
}
