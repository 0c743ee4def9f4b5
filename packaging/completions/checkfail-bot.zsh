#compdef checkfail-bot

local -a more
if (( $words[(i)serve] < CURRENT )); then
  more=(
    '--listen=[the address to take webhooks at]:host and port:'
    '--secret-file=[read the secret of the webhook from here]:file:_files'
    '--state=[the queue directory]:folder:_files -/'
  )
elif (( $words[(i)export] < CURRENT )); then
  more=(
    '--limit=[only the newest issues]:count:'
    '--no-attachments[do not download attachments]'
    '2:OWNER/NAME:'
  )
elif (( $words[(i)handle] < CURRENT )); then
  more=('2::event:_files')
else
  more=('2:issue:')
fi

_arguments $more \
  '--tracker=[the kind of tracker]:kind:(github gitea)' \
  '--url=[the address of the tracker in a browser]:address:' \
  '*--repo=[the repository]:OWNER/NAME:' \
  '--token-file=[read the token from here]:file:_files' \
  '--login=[the account that the token belongs to]:name:' \
  '--dry-run[change nothing, and print what would be done]' \
  '--config=[use these settings]:file:_files' \
  '*--rules=[add the rule files in a folder]:folder:_files -/' \
  '--about=[the checkfail page that comments link to]:address:' \
  '*--attachment-host=[an additional host that serves attachments]:address:' \
  '--write-pause=[the pause between writes]:seconds:' \
  '--patience=[the longest wait for a rate limit to end]:seconds:' \
  '(- *)'{-h,--help}'[show the help]' \
  '(- *)--version[show the version]' \
  '1:command:((
    handle\:"act on one event"
    serve\:"take webhooks"
    show\:"print what it would say on an issue"
    export\:"write the issues as JSON lines"
  ))'
