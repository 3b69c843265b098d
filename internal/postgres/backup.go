package postgres

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// Backup returns a base backup of s as a server that is not running: Restart starts
// it. With standby set it then follows s. It needs pg_basebackup beside the server.
func (s *Server) Backup(ctx context.Context, standby bool) (*Server, error) {
	space, err := newWorkspace()
	if err != nil {
		return nil, fmt.Errorf("postgres: make a folder for the backup: %w", err)
	}
	backup := &Server{space: space, binDir: s.binDir}
	backup.URL = backup.address(false, socketPort, "")
	args := []string{"--dbname", s.URL, "--pgdata", space.dataDir(), "--checkpoint", "fast", "--no-sync"}
	if standby {
		args = append(args, "--write-recovery-conf")
	}
	if _, err = space.run(ctx, filepath.Join(s.binDir, "pg_basebackup"), args...); err == nil {
		err = backup.configure(backup.settings(Options{}, false, socketPort))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("postgres: %w", err), backup.Close())
	}
	return backup, nil
}
