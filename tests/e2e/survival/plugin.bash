# Shared by survival.sh and tests/platforms/dll.sh.

# holds LOG CONDITION FRAMES
holds() {
    retick info "$1" --json >out || true
    json '[.condition, .frames]' "[\"$2\",$3]"
}

# plugin_is_closed_at_exit PLUGIN HOST...
plugin_is_closed_at_exit() {
    local way
    for way in exit unload; do
        expect 0 timeout 60 "${@:2}" "$way" "$1"
        lacks err retick
        holds last-match.rtk complete 120
        rm last-match.rtk
    done
}

# shared_library_records_across_a_reload PLUGIN HOST...
shared_library_records_across_a_reload() {
    expect 0 timeout 60 "${@:2}" reload "$1" "$1"
    has out '240 checksums, result 0'
    holds last-match.rtk complete 240
}

# static_library_keeps_its_frames_across_a_reload PLUGIN REBUILT_PLUGIN HOST...
static_library_keeps_its_frames_across_a_reload() {
    expect 0 timeout 60 "${@:3}" reload "$1" "$2"
    has out '240 checksums, result 1'
    has err 'libretick was unloaded'
    holds last-match.rtk 'cut short' 120
}
