// Each line of caseN.txt is a call: a letter, two words and three numbers. `_` stands for a space or nothing.
#include <stdio.h>
#include <stdlib.h>
----
#include "caseCASE.c"
static void playCASE(void) {
    static CaseCASE policy;
    CaseCASEMeasures m;
    static char a[40], b[40], can[2][40];
    const char *names[] = {can[0], can[1], NULL};
    char call;
    double x, y, z;
    FILE *file = fopen("caseCASE.txt", "r");
    while (fscanf(file, " %c %s %s %lf %lf %lf", &call, a, b, &x, &y, &z) == 6) {
        if (call == 'R') caseCASE_reset(&policy);
        if (call == 'P') caseCASE_see_player(&policy, x, y), policy.can = NULL;
        if (call == 'C') caseCASE_see_cell(&policy, x, y, *a == '_' ? " " : a);
        if (call == 'T') caseCASE_see_thing(&policy, a, x, y, z);
        if (call == 'F') caseCASE_see_field(&policy, a, x);
        if (call == 'W') caseCASE_see_category(&policy, a, b);
        if (call == 'A') strcpy(can[0], a), strcpy(can[1], b), policy.can = names;
        if (call != 'M') continue;
        m.heat = x, m.ammo = y, m.sees = z, m.pose = *b == '_' ? "" : b;
        CaseCASEMessage sent = caseCASE_tick(&policy, &m, a);
        printf(":{\"action\": \"%s\", \"resumed\": %d, \"halted\": \"%s\"", sent.action, sent.resumed, sent.halted ? sent.halted : "");
        for (int at = 0; at < sent.count; at++) printf(", \"%s\": \"%.17g\"", sent.names[at], sent.numbers[at]);
        puts("}");
    }
    caseCASE_free(&policy);
}
----
int main(void) {
----
    playCASE();
----
}
