require("./cases.json").forEach((answers, number) => {
  const policy = new (require(`./case${number}.js`)[`Case${number}`])();
  for (const answer of answers) {
    if (answer.is_first) policy.reset(1);
    console.log(":" + JSON.stringify(policy.tick(answer.measures, answer.status, answer)));
  }
});
