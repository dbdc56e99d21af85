# Use the Grove and the KAI Scheduler that the recipe installs.
global:
  grove:
    enabled: true
  kai-scheduler:
    enabled: true
