driver: {version: 580.10, enabled: yes}
toolkit: {enabled: false}
numbers: [1, 0.50, 1e21, -3]
text: ["<a & b>", "é😀", 2026-01-02, ""]
empty: {}
