"""What `ctxjev doctor` looks at. No check changes a setting or sends anything."""
