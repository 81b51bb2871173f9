"""What the API, the files, the report and the command share: SQL, specifications and words."""
