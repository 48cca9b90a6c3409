"""What panes, dialogs and pages are drawn with."""
