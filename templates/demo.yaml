# The history that `guardian init --demo` replays, oldest commit first. Everything in it is made up.
- date: "{24 days ago}"
  subject: Start the memory
  files:
    MEMORY.md: |
      # Memory

      One line for each long-term note. Open the note before acting on it.

      - [User](memory/permanent/user-system.md) — how the user likes to work
      - [Infrastructure](memory/permanent/outreach-infrastructure.md) — hosts and schedules
      - [Harbour](memory/permanent/projects/harbour.md) — the berth booking service
    memory/permanent/user-system.md: |
      # User

      - Wants a short summary first, and the details only on request.
      - Works from Lisbon and does not read messages after 19:00.
      - Must be asked before anything is sent to a customer.
      - Reviews pull requests on Tuesday and Friday mornings.
    memory/permanent/outreach-infrastructure.md: |
      # Infrastructure

      - The booking API listens on port 8080 behind the Caddy proxy.
      - Mail goes out through the marina association's relay.
      - Certificates renew by themselves, thirty days before they expire.
      - The database is backed up every night at 02:30 to the cold storage bucket.
    memory/permanent/projects/harbour.md: |
      # Harbour

      A service that lets small marinas take berth bookings online.
    memory/archive/first-ideas.md: |
      # First ideas

      - A tide calendar was considered and dropped, because free ones are good enough.
- date: "{21 days ago}"
  subject: Log the billing work
  files:
    memory/sessions/session_{21 days ago}_billing.md: |
      # Billing

      ## Decisions
      - Decided to invoice monthly instead of per booking, because card fees ate the margin on short stays.
      - We will keep prices in whole cents and never use floats for money.

      ## Progress
      - Ran the test suite: 112 passed.
      - Tidied the spacing on the invoice page.

      ## Still to do
      - [ ] Ask the accountant how to show VAT on deposits.
- date: "{14 days ago}"
  subject: Log the deployment
  files:
    memory/sessions/session_{14 days ago}_deploy.md: |
      # Deployment

      ## Setup
      - Staging now runs on `staging.harbour.example`, deployed from the `next` branch.
      - Added a cron job at 04:30 that exports bookings to `/srv/exports`.

      ## Lessons
      - Root cause of the failed release: migrations ran before the backup finished. Always wait for the backup.

      ## Status
      - Checked the dashboard, nothing new.
      - The user prefers release notes as three bullet points, without emoji.
- date: "{9 days ago}"
  subject: Note the backup schedule and the launch plan
  files:
    MEMORY.md: |
      # Memory

      One line for each long-term note. Open the note before acting on it.

      - [User](memory/permanent/user-system.md) — how the user likes to work
      - [Infrastructure](memory/permanent/outreach-infrastructure.md) — hosts and schedules
      - [Harbour](memory/permanent/projects/harbour.md) — the berth booking service
      - [Launch plan](memory/permanent/launch-plan.md) — dates and owners
    memory/permanent/projects/harbour.md: |
      # Harbour

      A service that lets small marinas take berth bookings online.

      - Every night at 02:30 the database is backed up to the cold storage bucket.
- date: "{3 days ago}"
  subject: Log the morning
  files:
    memory/sessions/session_{3 days ago}_support.md: |
      # Support

      ## Double bookings
      - Two boats were given berth 14, because the lock was released before the payment settled.
      - Holding the lock until the webhook arrives fixed it.

      ## Call with the marina
      - They need winter storage bookings by October.
      - Their office prints every confirmation, so it must fit on one page.
- date: "{2 days ago}"
  subject: Fix a typo in the footer
  files:
    site/footer.txt: |
      Harbour: berths without phone calls.
    memory/sessions/session_{3 days ago}_support.md: |
      # Support

      ## Afternoon
      - Corrected a typo in the site footer.
      - Answered two questions about refunds.
