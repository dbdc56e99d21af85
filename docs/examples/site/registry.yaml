# A folder for --data. This site has no component of its own.
components: []
