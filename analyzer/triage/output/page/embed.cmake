# Writes OUTPUT, a source file that holds the page under PAGE with its style and scripts inlined.

# A Content-Security-Policy names what may run by its SHA-256, in Base64.
function(policy_hash text result)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(base64 "")
  foreach(at RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${at} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR digit "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${digit} 1 letter)
      string(APPEND base64 ${letter})
    endforeach()
  endforeach()
  string(SUBSTRING ${base64} 0 43 base64)
  set(${result} "'sha256-${base64}='" PARENT_SCOPE)
endfunction()

file(READ ${PAGE}/page.css style)
set(script "")
foreach(name model charts groups main)
  file(READ ${PAGE}/${name}.js text)
  string(APPEND script "${text}")
endforeach()
policy_hash("${style}" style_hash)
policy_hash("${script}" script_hash)

set(data ")checkfail_page\";\nconst std::string_view page_after_data = R\"checkfail_page(")
file(READ ${PAGE}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"triage/output/page/page.h\"\n\nnamespace checkfail::triage {\n\n"
                     "const std::string_view page_before_data = R\"checkfail_page(${page})checkfail_page\";\n\n}\n")
