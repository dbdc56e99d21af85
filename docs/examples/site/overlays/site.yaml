# It matches every query, so each recipe gets the site's rules.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: site
spec:
  criteria: {intent: any}
  mixins: [site-rules]
