# Sourced with the matrix's folder: gives wine a prefix of its own there, and no windows to open.

[[ $1 == /* ]] && WINEPREFIX=$1/wine || WINEPREFIX=$PWD/$1/wine
export WINEPREFIX
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
export LC_ALL=C.UTF-8 # how wine reads the names of files
unset DISPLAY WAYLAND_DISPLAY
