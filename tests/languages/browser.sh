#!/usr/bin/env bash
# The page of --html in a real browser: on a phone, in the dark, and with hostile names.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

# inspect FLAG...: loads page.html at a phone's width, and leaves what it finds as JSON in ./out.
inspect() {
    cat >frame.html <<'END'
<iframe src="page.html" width="360" height="700" style="border:0" onload="
    const page = this.contentDocument, shade = (element, property) =>
        getComputedStyle(element)[property].match(/\d+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 3;
    document.querySelector('pre').textContent = JSON.stringify({
        active: page.querySelectorAll('script, img, iframe, link, a[href], [onerror], [onload]').length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        plots: page.querySelectorAll('svg').length,
        ink: shade(page.body, 'color'),
        text: encodeURIComponent(page.body.textContent)});"></iframe><pre></pre>
END
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files \
        --user-data-dir="$PWD/profile" "$@" --dump-dom "file://$PWD/frame.html" 2>err |
        grep -oP '<pre>\K.*(?=</pre>)' >out || fail "$(cat err)"
}

test_hostile_names_stay_text_and_the_page_fits_a_phone() {
    local -r name='<img src=x onerror=alert(1)></td></svg><script>alert(2)</script>'
    local side
    for side in 1 2; do
        echo "frame,id,$name" >"<b onload=x>$side.csv"
        for frame in 0 1 2 3 4 5 6 7 8 9; do
            echo "$frame,7,$((frame < 3 ? 0 : side * 1234567890123))"
        done >>"<b onload=x>$side.csv"
    done
    expect 1 retick diff '<b onload=x>1.csv' '<b onload=x>2.csv' --html page.html
    inspect
    json '[.active, .overflow, .plots > 0, .ink < 100]' '[0,0,true,true]'
    json '.text | contains("%3Cscript%3Ealert(2)")' true
    inspect --force-dark-mode --blink-settings=preferredColorScheme=0
    json '[.active, .overflow, .ink > 150]' '[0,0,true]'
}

run_tests
