"""What the families share: styles, pages, option layouts, wording and flat shapes."""
