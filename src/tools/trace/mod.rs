//! What `import`, `validate` and `drive` share.
