"""Self-contained pages: the briefing, and what the robustness report shares with it."""
