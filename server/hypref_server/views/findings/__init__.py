"""What the checks have found, for people, as JSON, and for a build server."""
