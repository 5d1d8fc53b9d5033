"""The convert stage: HTML becomes a complete PDF in a warm Chromium. docs/architecture.md has the map."""
