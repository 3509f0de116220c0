# What is kept out of logs. A pattern's first group that matches is the value; without one, the whole match is.
# `key` always applies, and the others where the agent file turns them on.
patterns:
  key:
    - '-----BEGIN [A-Z ]*PRIVATE KEY-----((?s:.)*?)(?:-----END|$)'
    # In JSON text a line break before a key is a backslash and a letter.
    - '(?:(?-u:\b)|\\[nrt])((?:[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[A-Za-z0-9_-]{16,}|hf_[A-Za-z0-9]{30,}|A[KS]IA[0-9A-Z]{16})'
    # Names begin with `sk-` too, so it takes an unbroken run that is no word.
    - '(?:(?-u:\b)|\\[nrt])(sk-[A-Za-z0-9_-]*(?:[A-Za-z0-9]{28}|[0-9][A-Za-z0-9]{15}|[A-Za-z0-9]{15}[0-9A-Z])[A-Za-z0-9_-]*)'
    - 'eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*'
    - '(?i-u:authorization)["'']? *[:=：] *["'']?(?i-u:bearer|basic|token) +([A-Za-z0-9._~+/=-]{4,})'
    - '(?i-u:authorization)["'']? *[:=：] *["'']?([A-Za-z0-9._~+/=-]{16,})'
    - 'Bearer +([A-Za-z0-9._~+/=-]{16,})'
    - '(?i-u:api[_-]?key|(?:access|auth|refresh)[_-]token|(?:client[_-]secret|secret[_-]key))["'']? *[:=：] *["'']?([A-Za-z0-9._~+/=-]{8,})'
    - '(?i-u:cookie): *([A-Za-z0-9_.-]+=[^\r\n"\\]+)'
    - '://[A-Za-z0-9._%-]+:([A-Za-z0-9._~%!$&*+=-]+)@'
  phone:
    # With a country code; Chinese mobiles; with a trunk prefix; North American.
    - '[+＋]\d(?:[ .-]?\(?\d\)?){6,13}\d'
    - '(?:^|\D)((?:(?:00)?86[ -]?)?[1１][3-9３-９]\d[ -]?\d{4}[ -]?\d{4})(?:\D|$)'
    - '(?:^|\D)((?:[(（][0０]\d{1,4}[)）] ?|[0０]\d{1,4}[ -])\d{3,4}[ -]?\d{3,4})(?:\D|$)'
    - '(?:^|\D)((?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4})(?:\D|$)'
  email:
    - '[A-Za-z0-9._%+-]+(?:@|＠|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}'
  id:
    # A Chinese resident's number, which holds the date of birth; a US social security number.
    - '(?:^|\D)(\d{6} ?(?:19|20|１９|２０)\d\d ?[01０１]\d[0-3０-３]\d ?\d{3}[\dXxＸ])(?:\D|$)'
    - '(?:^|\D)(\d{3}-\d\d-\d{4})(?:\D|$)'
  card:
    # Unbroken, or in the groups that are printed on a card. Only a number with a right check digit counts.
    - '(?:^|[^0-9A-Za-z.]|[^0-9]\.|\\[nrt])([2-6][0-9]{12,18}|[2-6][0-9]{3}(?:[ -][0-9]{4}){3}|3[0-9]{3}[ -][0-9]{6}[ -][0-9]{4,5})(?:[^0-9]|$)'
    - '(?:^|[^0-9])(6[0-9]{3}(?:[ -][0-9]{4}){3}[ -][0-9]{3})(?:[^0-9]|$)'
# JSON fields that hold a credential. Case, `-` and `_` do not count.
key_fields:
  [authorization, proxy-authorization, cookie, set-cookie, api-key, x-api-key, x-goog-api-key, x-auth-token,
   access-token, refresh-token, client-secret, secret-key, private-key, password]
# Environment variables that hold one, by how their names end.
key_variables: [API_KEY, _TOKEN, _SECRET, _SECRET_KEY, _ACCESS_KEY]
