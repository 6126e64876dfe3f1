/* The shared library of game.cpp. */

int library_tide(int frame);

int library_tide(int frame)
{
    int tide = 0;
    for (int hour = 0; hour < frame; hour++) {
        tide += hour * 3; /* at:tide */
    }
    return tide;
}
