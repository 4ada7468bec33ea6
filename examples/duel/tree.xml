<root BTCPP_format="4" main_tree_to_execute="Duellist">
  <BehaviorTree ID="Duellist">
    <Fallback>
      <Sequence name="close in">
        <ScriptCondition code="Distance > 12"/>
        <Move speed="-0.5"/>
      </Sequence>
      <Sequence name="attack">
        <ScriptCondition code="Ammo > 0.5"/>
        <Action ID="Shoot"/>
      </Sequence>
      <Reload/>
    </Fallback>
  </BehaviorTree>
</root>
