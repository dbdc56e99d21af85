batchScheduler:
  name: volcano
